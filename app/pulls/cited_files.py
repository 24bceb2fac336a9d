"""Reads the files on which a pull request's reviews rest, through GitHub's API. No code is fetched for that."""

from collections.abc import Sequence

from app.deliberation.cited_files import MOST_CANDIDATES, missing_names, read_cited_files
from app.deliberation.looking.absence import may_supply, words_of
from app.deliberation.repository import Repository
from app.deliberation.setup import Setup
from app.github.client import RepoClient
from app.github.errors import Missing
from app.github.history import files_between
from app.github.shapes import ChangedFile
from app.github.trees import GitHubTree
from app.ledger.cited_files import CitedFiles
from app.ledger.plans import Plan


async def cited_files_at(
    client: RepoClient, head: str, setup: Setup, plans: Sequence[Plan], files: Sequence[ChangedFile]
) -> CitedFiles:
    """How the head has the files on which these reviews rest. `files` are those that the pull request changes."""
    if not any(plan.rests_on_files for plan in plans):
        return CitedFiles()
    changes = list(files)
    for commit in {finding.missing_at for plan in plans for finding in plan.open_findings} - {"", head}:
        changes += await _changed_since(client, commit, head)
    candidates = {name: _may_add(name, changes) for name in missing_names(plans)}

    # A large repository's listing is cut short, so each file is looked up.
    whole = await GitHubTree.at(client, head)
    paths = {path for plan in plans for path in plan.watched_paths}.union(*candidates.values())
    entries = {path: entry for path in paths if (entry := await whole.entry(path))}
    repository = Repository(GitHubTree(client, head, entries, truncated=False), setup.privacy, setup.config)
    blobs = {path: entry.sha for path, entry in entries.items() if entry.regular}
    return await read_cited_files(repository, plans, candidates, blobs)


async def _changed_since(client: RepoClient, commit: str, head: str) -> list[ChangedFile]:
    """The first 300 files that the head has changed, those that a merge or a rebase brought in too."""

    async def load() -> list[ChangedFile]:
        try:
            return await files_between(client, commit, head)
        except Missing:  # a force push has left nothing of that commit
            return []

    return await client.cached(("changed since", commit, head), load, lambda files: len(str(files)))


def _may_add(name: str, changes: Sequence[ChangedFile]) -> list[str]:
    """The changed files that may supply the name, the likeliest first. GitHub gives no patch for a large change."""
    words = words_of(name)
    counts = {
        file.path: count
        for file in changes
        if file.status != "removed" and may_supply(file.path, name)
        if (count := sum(word in f"{file.path}\n{file.patch}" for word in words)) or file.patch is None
    }
    return sorted(counts, key=lambda path: -counts[path])[:MOST_CANDIDATES]
