"""Finds the merged plans whose diagrams a pull request adds, changes or deletes, though it leaves their text alone.

As with fragments, only the nearest plans are looked at, so that a new icon costs next to nothing.
"""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress

from app.config import RepoConfig
from app.config.layouts import PlanFiles
from app.deliberation.cited_files import mark_of
from app.deliberation.repository import Repository, is_document
from app.deliberation.setup import Setup
from app.diagrams.kinds import is_picture, is_written
from app.diagrams.places import linked_diagrams
from app.github.shapes import ChangedFile
from app.ledger.findings import FileMark
from app.plans import Document, Unreadable
from app.pulls.fragments import nearest
from app.pulls.moves import ReadTree
from app.pulls.plan_tree import PlanTree


def is_shown(config: RepoConfig, path: str) -> bool:
    """Whether reviewers would be shown this diagram."""
    return (is_written(path) or (config.pictures and is_picture(path))) and not config.is_hidden(path)


class RedrawnDiagrams:
    """For one pull request, whose changes are `files`. Only diagrams that reviewers would be shown count."""

    def __init__(self, setup: Setup, files: Sequence[ChangedFile], head: ReadTree, base: ReadTree) -> None:
        self._setup = setup
        self._head = head
        self._base = base
        touched = {path for file in files for path in (file.path, file.merged_path) if path}
        self._paths = {path for path in touched if is_shown(setup.config, path)}
        self._added = {file.path for file in files if file.merged_path is None}

    async def files_that_show_one(self, changed: Sequence[Document], skip: Collection[str]) -> list[str]:
        """The plans' files that do, among the nearest in the same top folder as a changed diagram.

        A new diagram that one of the `changed` plans shows has come with that plan, so no other is read for it.
        """
        if not self._paths:
            return []
        head = await self._head()
        with_deleted = {*head.tree.sizes, *self._paths}
        shown = {path for plan in changed for path in self._linked(plan, with_deleted)}
        sought = sorted(self._paths - (shown & self._added))
        folders = {path.partition("/")[0] for path in sought if "/" in path}
        documents = (path for folder in folders for path in head.index.inside(folder) if is_document(path))
        plans = (path for path in documents if path not in skip and self._setup.config.is_plan(path))
        candidates = nearest(plans, sought)

        async def shows_one(path: str) -> bool:
            with suppress(Unreadable):
                return bool(self._linked(await head.read(PlanFiles(path, (path,))), with_deleted))
            return False

        answers = await asyncio.gather(*map(shows_one, candidates))
        return [path for path, answer in zip(candidates, answers, strict=True) if answer]

    async def any_changed_in(self, plan: Document, merged: Document) -> bool:
        """Whether its diagrams say something else than the merged plan's. Moving a file or its boxes does not count."""
        if not self._paths:
            return False
        now = await self._marks(plan, await self._head())
        before = await self._marks(merged, await self._base())
        return len(now) != len(before) or not all(map(FileMark.same_as, now, before))

    async def _marks(self, plan: Document, plans: PlanTree) -> list[FileMark]:
        repository = Repository(plans.tree, self._setup.privacy, self._setup.config)
        return [await mark_of(repository, path) for path in self._linked(plan, plans.tree.sizes)]

    def _linked(self, plan: Document, files: Collection[str]) -> list[str]:
        """The changed diagrams that the plan shows, in a tree with these files."""
        linked = (linked_diagrams(file, files, self._setup.privacy) for file in plan.files)
        return [path for each in linked for path in each.paths if path in self._paths]
