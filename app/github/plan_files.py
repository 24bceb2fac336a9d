"""Which files a pull request changes, and a plan's text at a commit."""

import asyncio

from app.github.client import RepoClient
from app.github.pulls import changed_between, changed_files, merge_base
from app.github.shapes import ChangedFile, Pull
from app.github.trees import GitHubTree
from app.plans import Document, Unreadable, check_file_size
from app.privacy import PrivacyFilter


async def read_plan(tree: GitHubTree, path: str, privacy: PrivacyFilter, max_kib: int) -> Document:
    entry = await tree.entry(path)
    if entry is None or not entry.regular:
        what = "missing" if entry is None else "a symbolic link" if entry.mode == "120000" else "not a regular file"
        raise Unreadable(f"{path} is {what}.")
    check_file_size(path, entry.size, max_kib * 1024)
    return await asyncio.to_thread(Document.read, path, await tree.read(path), privacy, max_kib * 1024)


async def base_tree(client: RepoClient, pull: Pull) -> GitHubTree:
    return await GitHubTree.at(client, await merge_base(client, pull.base, pull.head))


async def files_of(client: RepoClient, pull: Pull, *, in_queue: bool = False) -> list[ChangedFile] | None:
    """The files that the head adds or changes, or None if GitHub cannot give them all."""
    listed = await changed_files(client, pull.number)
    whole = len(listed) >= pull.changed_files
    kept = [file for file in listed if file.status != "removed"]
    if whole and not in_queue:
        return kept
    base, head = await asyncio.gather(base_tree(client, pull), GitHubTree.at(client, pull.head))
    if base.truncated or head.truncated:
        return kept if whole else None
    details = {file.path: file for file in kept}
    return [details.get(file.path, file) for file in changed_between(base, head)]
