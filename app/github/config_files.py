"""The repository's config and role files, from the default branch and never from a pull request."""

import asyncio
from dataclasses import dataclass, field

from app.config import ConfigError
from app.github.client import Client
from app.github.errors import Missing
from app.github.trees import Tree, read_blob

CONFIG_NAMES = ("plan-panel.yml", "plan-panel.yaml")
LARGEST_FILE = 2**20  # the parsers' own limits are lower; this only spares the download
MOST_ROLE_FILES = 50


@dataclass
class ConfigFiles:
    config: bytes = b""
    roles: dict[str, bytes] = field(default_factory=dict)


async def read_config_files(client: Client) -> ConfigFiles:
    try:
        listing = await client.get("/contents/.github")
    except Missing:
        return ConfigFiles()
    entries = {each["name"]: each for each in listing} if isinstance(listing, list) else {}

    async def read(path: str, sha: str, size: int) -> bytes:
        if size > LARGEST_FILE:
            raise ConfigError(f".github/{path} is too large.")
        return await read_blob(client, sha)

    files = ConfigFiles()
    if name := next((name for name in CONFIG_NAMES if name in entries), None):
        files.config = await read(name, entries[name]["sha"], entries[name]["size"])
    if entries.get("plan-panel", {}).get("type") == "dir":
        tree = await Tree.at(client, entries["plan-panel"]["sha"])
        paths = [path for path in tree.sizes if path.rpartition("/")[0] == "roles" and path.lower().endswith(".md")]
        paths = paths[:MOST_ROLE_FILES]
        texts = await asyncio.gather(*(read(f"plan-panel/{p}", tree.entries[p].sha, tree.sizes[p]) for p in paths))
        files.roles = {path.removeprefix("roles/"): text for path, text in zip(paths, texts, strict=True)}
    return files
