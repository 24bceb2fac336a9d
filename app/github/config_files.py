"""The repository's config and role files, from the default branch and never from a pull request."""

import asyncio
from dataclasses import dataclass

from app.config import ROLES_FOLDER, ConfigError
from app.config.places import find_config
from app.github.client import RepoClient
from app.github.trees import GitHubTree, TreeEntry, read_blob

LARGEST_FILE = 2**20  # the parsers' own limits are lower; this only spares the download
MOST_ROLE_FILES = 50


@dataclass
class ConfigFiles:
    config: bytes
    roles: dict[str, bytes]


@dataclass
class SettingsFolders:
    """The files at the root of the default branch and under `.github`."""

    client: RepoClient
    entries: dict[str, TreeEntry]

    @classmethod
    async def listed(cls, client: RepoClient) -> "SettingsFolders":
        # Not a `Tree`, which is remembered by name: HEAD moves.
        root = (await client.get("/git/trees/HEAD"))["tree"]
        entries = {each["path"]: TreeEntry(each["mode"], each["sha"], each.get("size", 0)) for each in root}
        if ".github" in entries and entries[".github"].folder:
            below = await GitHubTree.at(client, entries[".github"].sha)
            entries |= {f".github/{path}": entry for path, entry in below.entries.items()}
        return cls(client, {path: entry for path, entry in entries.items() if not entry.folder})

    async def read(self, path: str) -> bytes:
        if self.entries[path].size > LARGEST_FILE:
            raise ConfigError(f"{path} is too large.")
        return await read_blob(self.client, self.entries[path].sha)

    async def config(self) -> bytes:
        path = find_config(self.entries)
        return await self.read(path) if path else b""

    async def roles(self) -> dict[str, bytes]:
        regular = [path for path, entry in self.entries.items() if entry.regular]
        paths = [path for path in regular if path.rpartition("/")[0] == ROLES_FOLDER and path.lower().endswith(".md")]
        paths = paths[:MOST_ROLE_FILES]
        texts = await asyncio.gather(*map(self.read, paths))
        return {path.rpartition("/")[2]: text for path, text in zip(paths, texts, strict=True)}


async def read_config_files(client: RepoClient) -> ConfigFiles:
    folders = await SettingsFolders.listed(client)
    return ConfigFiles(await folders.config(), await folders.roles())
