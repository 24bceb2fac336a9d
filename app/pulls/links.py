"""Symbolic links that stand where a plan was. A link has no text of its own, so what counts is where it leads."""

import posixpath

from app.github.trees import GitHubTree

LINK_MODE = "120000"
MOST_LINKS = 8  # in a row; it also ends a circle
LONGEST_TARGET = 4096


async def is_link(tree: GitHubTree, path: str) -> bool:
    entry = await tree.entry(path)
    return entry is not None and entry.mode == LINK_MODE


async def resolve(tree: GitHubTree, path: str) -> str | None:
    """The file or folder that the path leads to, as a checkout would follow it. None if that is not in the tree."""
    reached = ""
    names = path.split("/")
    links = 0
    while names:
        name = names.pop(0)
        step = posixpath.normpath(posixpath.join(reached, name))
        if step == ".":
            reached = ""
            continue
        entry = await tree.entry(step)
        if entry is None:
            return None
        if entry.mode != LINK_MODE:
            reached = step
            continue
        links += 1
        if links > MOST_LINKS or entry.size > LONGEST_TARGET:
            return None
        target = (await tree.read(step)).decode(errors="replace")
        if target.startswith("/"):
            return None
        names = [*target.split("/"), *names]
    return reached or None
