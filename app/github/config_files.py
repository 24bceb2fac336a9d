"""The repository's config and role files, from the default branch and never from a pull request."""

import asyncio
from dataclasses import dataclass

from app.config import ROLES_FOLDER, ConfigError
from app.config.codeowners import CODEOWNERS_PATHS, MAX_CODEOWNERS_BYTES, CodeOwners
from app.config.organisation import is_shared_repository
from app.config.places import CONFIG_PATHS, SHARED_CONFIG_PATHS, SHARED_ROLE_FOLDERS, MisplacedConfig, find_config
from app.github.client import RepoClient
from app.github.trees import GitHubTree, TreeEntry, read_blob

LARGEST_FILE = 2**20  # the parsers' own limits are lower; this only spares the download
MOST_ROLE_FILES = 50


@dataclass
class SettingsFolders:
    """The files at the root of the default branch and under `.github`.

    The organisation's `.github` repository may leave out that folder, as it may for GitHub's own default files.
    """

    client: RepoClient
    entries: dict[str, TreeEntry]

    @classmethod
    async def listed(cls, client: RepoClient) -> "SettingsFolders":
        is_shared = is_shared_repository(client.name)
        folders = (".github", "plan-panel") if is_shared else (".github",)
        # An organisation's `.github` repository is small as a rule, so one request lists all of it.
        entries = await _at_head(client, recursive=True) if is_shared else None
        if entries is None:
            entries = await _at_head(client, recursive=False) or {}
            for folder in folders:
                if folder in entries and entries[folder].folder:
                    below = await GitHubTree.at(client, entries[folder].sha)
                    entries |= {f"{folder}/{path}": entry for path, entry in below.entries.items()}
        wanted = [path for path in entries if "/" not in path or path.partition("/")[0] in folders]
        return cls(client, {path: entries[path] for path in wanted if not entries[path].folder})

    async def read(self, path: str) -> bytes:
        if self.entries[path].size > LARGEST_FILE:
            raise ConfigError(f"{path} is too large.")
        return await read_blob(self.client, self.entries[path].sha)

    @property
    def config_path(self) -> str | None:
        return find_config(
            self.entries, SHARED_CONFIG_PATHS if is_shared_repository(self.client.name) else CONFIG_PATHS
        )

    async def config(self) -> bytes:
        path = self.config_path
        return await self.read(path) if path else b""

    async def misplaced(self, error: MisplacedConfig) -> bytes:
        """The text of each file that may have been meant as the config, one after another."""
        paths = [path for path in error.paths if self.entries[path].size <= LARGEST_FILE]
        return b"\n".join([await self.read(path) for path in paths])

    async def roles(self) -> dict[str, bytes]:
        regular = [path for path, entry in self.entries.items() if entry.regular]
        folders = SHARED_ROLE_FOLDERS if is_shared_repository(self.client.name) else (ROLES_FOLDER,)
        paths = [path for path in regular if path.rpartition("/")[0] in folders and path.lower().endswith(".md")]
        paths = paths[:MOST_ROLE_FILES]
        texts = await asyncio.gather(*map(self.read, paths))
        return {path.rpartition("/")[2]: text for path, text in zip(paths, texts, strict=True)}


async def _at_head(client: RepoClient, *, recursive: bool) -> dict[str, TreeEntry] | None:
    """None if GitHub cut a recursive listing short. It is not a `Tree`, which is remembered by name: HEAD moves."""
    reply = await client.get("/git/trees/HEAD", **({"recursive": 1} if recursive else {}))
    if recursive and reply.get("truncated"):
        return None
    return {each["path"]: TreeEntry(each["mode"], each["sha"], each.get("size", 0)) for each in reply["tree"]}


async def read_code_owners(client: RepoClient) -> CodeOwners | None:
    """The default branch's. Anyone who can push could name themselves on another branch."""
    root = (await client.get("/git/trees/HEAD"))["sha"]
    tree = GitHubTree(client, root, {}, truncated=True)  # so that only three folders are listed
    for path in CODEOWNERS_PATHS:
        if (entry := await tree.entry(path)) and entry.regular:
            return CodeOwners(await read_blob(client, entry.sha) if entry.size <= MAX_CODEOWNERS_BYTES else b"")
    return None
