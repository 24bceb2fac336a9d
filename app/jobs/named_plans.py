"""Finds the plans that a description names."""

import re

from app.config.path_index import PathIndex
from app.github.trees import GitHubTree
from app.jobs.pull_context import PullContext

LONGEST_PATH = 300


async def paths_named(pr: PullContext, tree: GitHubTree, description: str) -> list[str]:
    """The plans' files and folders in a description, whether on their own or at the end of a link."""
    config = (await pr.setup()).config
    words = [word.rstrip(".").split("/") for word in re.findall(r"[\w./-]+", description) if len(word) < LONGEST_PATH]
    tails = ("/".join(parts[start:]) for parts in words for start in range(len(parts)))
    entries = {path: tree.entries[path] for tail in tails if (path := tail.rstrip("/")) in tree.entries}
    index = PathIndex(tree.sizes) if any(entry.folder for entry in entries.values()) else ()
    return [
        path
        for path, entry in entries.items()
        if (config.plan_of(path, index) if entry.folder else config.is_plan(path))
    ]
