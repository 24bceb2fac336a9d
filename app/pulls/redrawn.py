"""Finds the merged plans whose diagrams a pull request changes, though it leaves their text alone.

As with fragments, only the nearest plans are looked at, so that a new icon costs next to nothing.
"""

import asyncio
from collections.abc import Collection, Iterable
from contextlib import suppress

from app.config import RepoConfig
from app.config.layouts import PlanFiles
from app.deliberation.cited_files import mark_of
from app.deliberation.repository import Repository, is_document
from app.deliberation.setup import Setup
from app.diagrams.kinds import is_picture, is_written
from app.diagrams.places import linked_diagrams
from app.github.shapes import ChangedFile
from app.plans import Document, Unreadable
from app.pulls.fragments import nearest
from app.pulls.moves import ReadTree
from app.pulls.plan_tree import PlanTree


def is_shown(config: RepoConfig, path: str) -> bool:
    """Whether reviewers would be shown this diagram."""
    return (is_written(path) or (config.pictures and is_picture(path))) and not config.is_hidden(path)


class RedrawnDiagrams:
    """For one pull request, whose changes are `files`. Only diagrams that reviewers would be shown count."""

    def __init__(self, setup: Setup, files: Iterable[ChangedFile], head: ReadTree, base: ReadTree) -> None:
        self._setup = setup
        self._head = head
        self._base = base
        self._paths = {file.path for file in files if file.status == "modified" and is_shown(setup.config, file.path)}

    async def files_that_show_one(self, skip: Collection[str]) -> list[str]:
        """The plans' files that do, among the nearest in the same top folder as a changed diagram."""
        if not self._paths:
            return []
        head = await self._head()
        folders = {path.partition("/")[0] for path in self._paths if "/" in path}
        documents = (path for folder in folders for path in head.index.inside(folder) if is_document(path))
        plans = (path for path in documents if path not in skip and self._setup.config.is_plan(path))
        candidates = nearest(plans, sorted(self._paths))

        async def shows_one(path: str) -> bool:
            with suppress(Unreadable):
                return bool(self._linked(await head.read(PlanFiles(path, (path,))), head))
            return False

        answers = await asyncio.gather(*map(shows_one, candidates))
        return [path for path, answer in zip(candidates, answers, strict=True) if answer]

    async def any_changed_in(self, plan: Document) -> bool:
        """Whether a diagram that the plan shows now says something else. Moving its boxes does not count."""
        linked = self._linked(plan, await self._head()) if self._paths else []
        for path in linked:
            now = await mark_of(self._repository(await self._head()), path)
            if not now.same_as(await mark_of(self._repository(await self._base()), path)):
                return True
        return False

    def _linked(self, plan: Document, head: PlanTree) -> list[str]:
        linked = (linked_diagrams(file, head.tree.sizes, self._setup.privacy) for file in plan.files)
        return [path for each in linked for path in each.paths if path in self._paths]

    def _repository(self, plans: PlanTree) -> Repository:
        return Repository(plans.tree, self._setup.privacy, self._setup.config)
