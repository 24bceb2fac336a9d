"""The two texts of a changed file, for when GitHub sends no patch."""

from app.github.client import RepoClient
from app.github.plan_files import base_tree
from app.github.shapes import ChangedFile, Pull
from app.github.trees import GitHubTree, TreeEntry, read_blob

SUBMODULE = "160000"


async def both_sides(client: RepoClient, pull: Pull, file: ChangedFile, largest: int) -> tuple[bytes, bytes] | None:
    """Reads a file before and after, empty where it does not exist. None if a side is over `largest` bytes."""
    base = await base_tree(client, pull)
    old = await base.entry(file.previous_path or file.path)
    new = await (await GitHubTree.at(client, pull.head)).entry(file.path)
    if old and new and old.sha == new.sha:
        return b"", b""
    if any(entry and entry.size > largest for entry in (old, new)):
        return None
    return await _content(client, old), await _content(client, new)


async def _content(client: RepoClient, entry: TreeEntry | None) -> bytes:
    if entry is None or entry.folder:
        return b""
    return entry.sha.encode() if entry.mode == SUBMODULE else await read_blob(client, entry.sha)
