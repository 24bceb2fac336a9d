"""Which files a pull request changes, and a plan's files at a commit."""

import asyncio

from app.github.client import RepoClient
from app.github.pulls import changed_between, changed_files, merge_base
from app.github.shapes import ChangedFile, Pull
from app.github.trees import GitHubTree
from app.plans import Unreadable, check_file_size


async def load_file(tree: GitHubTree, max_kib: int, path: str) -> bytes | None:
    """The bytes of one of a plan's files, or None if there is no such file. Raises Unreadable."""
    entry = await tree.entry(path)
    if entry is None or entry.folder:
        return None
    if not entry.regular:
        raise Unreadable(f"{path} is {'a symbolic link' if entry.mode == '120000' else 'not a regular file'}.")
    check_file_size(path, entry.size, max_kib * 1024)
    return await tree.read(path)


async def paths_around(tree: GitHubTree, path: str) -> list[str]:
    """For a tree that GitHub cut short: the files of the outermost folder around `path` that it can list whole."""
    names = path.split("/")
    for depth in range(1, len(names) + 1):
        folder = "/".join(names[:depth])
        entry = await tree.entry(folder)
        if entry and entry.folder and not (inner := await GitHubTree.at(tree.client, entry.sha)).truncated:
            return [f"{folder}/{name}" for name, each in inner.entries.items() if not each.folder]
    return []


async def base_tree(client: RepoClient, pull: Pull) -> GitHubTree:
    return await GitHubTree.at(client, await merge_base(client, pull.base, pull.head))


async def files_of(client: RepoClient, pull: Pull, *, in_queue: bool = False) -> list[ChangedFile] | None:
    """The files that the head adds, changes or removes, or None if GitHub cannot give them all."""
    listed = await changed_files(client, pull.number)
    whole = len(listed) >= pull.changed_files
    if whole and not in_queue:
        return listed
    base, head = await asyncio.gather(base_tree(client, pull), GitHubTree.at(client, pull.head))
    if base.truncated or head.truncated:
        return listed if whole else None
    details = {file.path: file for file in listed}
    return [details.get(file.path, file) for file in changed_between(base, head)]
