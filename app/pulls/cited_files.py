"""Reads the files on which a pull request's reviews rest, through GitHub's API. No code is fetched for that."""

from collections.abc import Iterable, Sequence

from app.deliberation.cited_files import MOST_CANDIDATES, mark_of, missing_names, read_cited_files
from app.deliberation.diagrams import MOST_DIAGRAMS
from app.deliberation.looking.absence import may_supply, words_of
from app.deliberation.repository import Repository
from app.deliberation.setup import Setup
from app.diagrams.places import linked_diagrams
from app.github.client import RepoClient
from app.github.errors import Missing
from app.github.history import files_between
from app.github.shapes import ChangedFile
from app.github.trees import GitHubTree
from app.ledger.cited_files import CitedFiles
from app.ledger.findings import FileMark
from app.ledger.plans import Plan
from app.pulls.changed_plans import ChangedPlan
from app.pulls.redrawn import is_shown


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

    paths = {path for plan in plans for path in plan.watched_paths}.union(*candidates.values())
    tree = await _tree_of(client, head, paths)
    blobs = {path: entry.sha for path, entry in tree.entries.items() if entry.regular}
    return await read_cited_files(Repository(tree, setup.privacy, setup.config), plans, candidates, blobs)


async def diagrams_at(
    client: RepoClient, head: str, setup: Setup, plans: Sequence[ChangedPlan]
) -> dict[str, dict[str, FileMark]]:
    """How the head has each plan's diagrams, by the plan's path. It serves where no review has noted them."""
    if not plans:
        return {}
    whole = await GitHubTree.at(client, head)
    marks = {}
    for plan in plans:
        files = plan.document.files if plan.document else ()
        linked = [linked_diagrams(file, whole.sizes, setup.privacy) for file in files]
        paths = dict.fromkeys(path for each in linked for path in [*each.paths, *each.awaited])
        shown = [path for path in paths if is_shown(setup.config, path)][:MOST_DIAGRAMS]
        repository = Repository(await _tree_of(client, head, shown), setup.privacy, setup.config)
        marks[plan.path] = {path: await mark_of(repository, path) for path in shown}
    return marks


async def _tree_of(client: RepoClient, head: str, paths: Iterable[str]) -> GitHubTree:
    """A tree of just these files. A large repository's listing is cut short, so each is looked up."""
    whole = await GitHubTree.at(client, head)
    entries = {path: entry for path in paths if (entry := await whole.entry(path))}
    return GitHubTree(client, head, entries, truncated=False)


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
