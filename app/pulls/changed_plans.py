"""Reads the plans that a pull request changes, each with the merged text that it edits."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from app.deliberation.plan_context import MOST_CHANGED
from app.deliberation.setup import Setup
from app.github.client import RepoClient
from app.github.plan_files import base_tree, read_plan
from app.github.pulls import read_pull
from app.github.shapes import ChangedFile, Pull
from app.github.trees import GitHubTree
from app.ledger.plans import Cause
from app.plans import Document, Unreadable

MOST_PLAN_FILES = 1_000
READS_AT_ONCE = 12


@dataclass
class ChangedPlan:
    file: ChangedFile
    blob: str
    document: Document | None = None
    problem: str = ""  # why there is no document
    baseline: Document | None = None  # the merged text that it edits

    @property
    def version(self) -> str:
        return self.document.digest if self.document else f"blob-{self.blob}"

    @property
    def unchanged(self) -> bool:
        """Whether it has the substance of the merged text."""
        if self.document is None or self.baseline is None:
            return False
        return self.document.substance_digest == self.baseline.substance_digest


class PlanReader:
    def __init__(self, client: RepoClient, pull: Pull, setup: Setup, max_kib: int) -> None:
        self._client = client
        self._pull = pull
        self._setup = setup
        self._max_kib = max_kib
        self._reads = asyncio.Semaphore(READS_AT_ONCE)
        self._head: asyncio.Task[GitHubTree] | None = None
        self._base: asyncio.Task[GitHubTree] | None = None

    def plan_files(self, files: Sequence[ChangedFile], also: Collection[str] = ()) -> list[ChangedFile]:
        """The files that config calls plans, and those whose paths are in `also`."""
        return [file for file in files if file.path in also or self._setup.config.is_plan(file.path)]

    async def changed(self, plan_files: Sequence[ChangedFile]) -> list[ChangedPlan]:
        """Reads the files, and keeps those that changed in substance or cannot be read."""
        plans = await asyncio.gather(*map(self.read, plan_files))
        return [plan for plan in plans if not plan.unchanged]

    async def read(self, file: ChangedFile) -> ChangedPlan:
        async with self._reads:
            head = await self.head_tree()
            entry = await head.entry(file.path)
            plan = ChangedPlan(file, entry.sha if entry else "")
            try:
                plan.document = await read_plan(head, file.path, self._setup.privacy, self._max_kib)
            except Unreadable as problem:
                plan.problem = str(problem)
                return plan
            # Text that was merged outside the plan paths never passed the gate, so it is no baseline.
            if file.merged_path and self._setup.config.is_plan(file.merged_path):
                base = await self._base_tree()
                with suppress(Unreadable):
                    plan.baseline = await read_plan(base, file.merged_path, self._setup.privacy, self._max_kib)
            return plan

    async def head_tree(self) -> GitHubTree:
        self._head = self._head or asyncio.create_task(GitHubTree.at(self._client, self._pull.head))
        return await self._head

    async def _base_tree(self) -> GitHubTree:
        self._base = self._base or asyncio.create_task(base_tree(self._client, self._pull))
        return await self._base


def too_large(files: Sequence[ChangedFile] | None, plan_files: Sequence[ChangedFile]) -> Cause | None:
    """Why the plans cannot all be found, if so. `files` is None when GitHub could not list them all."""
    if files is not None and len(plan_files) <= MOST_PLAN_FILES:
        return None
    detail = f"It changes more files than can be listed, or over {MOST_PLAN_FILES:,} plans. Split it."
    return Cause(kind="limit", detail=detail)


def other_paths(files: Sequence[ChangedFile], plan_paths: Collection[str]) -> list[str]:
    """The first few files that changed beside the plans: one more than reviewers are shown, to tell of the rest."""
    return [file.path for file in files if file.path not in plan_paths][: MOST_CHANGED + 1]


async def has_moved(client: RepoClient, pull: Pull) -> bool:
    """Whether its head or base has changed since it was read. If so, the list of its files may be of another commit."""
    again = await read_pull(client, pull.number)
    return (again.head, again.base_ref) != (pull.head, pull.base_ref)
