"""Finds the plans in a pull request's changes, and what each of them grew from."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from app.config.paths import SUFFIXES
from app.deliberation.setup import Setup
from app.github.plan_files import base_tree, read_plan
from app.github.shapes import ChangedFile, Pull
from app.github.trees import GitHubTree
from app.jobs.pull_context import PullContext
from app.jobs.versions import blob_alias
from app.ledger.ledger import Ledger
from app.ledger.lineage import precedents
from app.ledger.plans import Plan, Snapshot
from app.plans import Document, Unreadable, compare

MOST_PLAN_FILES = 1_000
READS_AT_ONCE = 12
MOVE_CANDIDATES = 20
SAME_DOCUMENT = 0.5  # less than this share of its words changed
TEXT_SUFFIXES = (*SUFFIXES, "")


@dataclass
class Found:
    file: ChangedFile
    blob: str
    document: Document | None = None
    problem: str = ""
    baseline: Document | None = None
    followed: bool = False
    moved_from: str = ""
    snapshots: list[Snapshot] = field(default_factory=list)
    precedents: list[str] = field(default_factory=list)

    @property
    def version(self) -> str:
        return self.document.digest if self.document else f"blob-{self.blob}"

    @property
    def unchanged(self) -> bool:
        """Whether it has the substance of the merged text."""
        if self.document is None or self.baseline is None:
            return False
        return self.document.substance_digest == self.baseline.substance_digest


def record_note(version: str) -> str:
    """Marks a decision record that the App wrote. People have decided it already, so it is no plan to review."""
    return f"record:{version}"


async def read_document(pr: PullContext, tree: GitHubTree, path: str, alias: str = "") -> Document:
    """A plan, under the version that the repository has on record for it. Raises Unreadable."""
    document = await read_plan(tree, path, (await pr.setup()).privacy, pr.settings.max_plan_kib)
    entry = await tree.entry(path)
    versions = await pr.versions()
    return await versions.recognise(document, pr.ledger, alias or blob_alias(entry.sha if entry else ""))


class PlanFinder:
    def __init__(self, pr: PullContext, pull: Pull, setup: Setup, known: Ledger) -> None:
        self._pr, self._pull, self._config, self._known = pr, pull, setup.config, known
        self._reads = asyncio.Semaphore(READS_AT_ONCE)
        self._base: asyncio.Task[GitHubTree] | None = None

    def plan_files(self, files: Sequence[ChangedFile], named: Collection[str]) -> list[ChangedFile]:
        followed = {
            *named,
            *(plan.path for plan in [*self._known.files, *self._known.shelved.values()] if plan.followed),
        }
        return [file for file in files if file.path in followed or self._config.is_plan(file.path)]

    async def find(self, files: Sequence[ChangedFile], plan_files: Sequence[ChangedFile]) -> list[Found]:
        present = {file.path for file in plan_files}
        vanished = [plan for plan in [*self._known.files, *self._known.shelved.values()] if plan.path not in present]
        if not plan_files and not any(plan.blockers for plan in vanished):
            return []
        tree = await GitHubTree.at(self._pr.client, self._pull.head)
        read = await asyncio.gather(*(self._read(tree, file) for file in plan_files))
        changed = [each for each in read if not each.unchanged]
        found = [each for each in changed if not await self._pr.archive.notes.get(record_note(each.version))]
        for plan in vanished:
            others = [file for file in files if file.path not in present] if plan.blockers else []
            await self._follow_move(tree, plan, found, others)
        await asyncio.gather(*map(self._trace, found))
        return found

    async def _read(self, tree: GitHubTree, file: ChangedFile) -> Found:
        async with self._reads:
            entry = await tree.entry(file.path)
            found = Found(file, entry.sha if entry else "", followed=not self._config.is_plan(file.path))
            try:
                found.document = await read_document(self._pr, tree, file.path)
            except Unreadable as problem:
                found.problem = str(problem)
            merged_at = file.merged_path
            # Text that was merged outside the plan paths never passed the gate, so it is no baseline.
            if found.document and merged_at and self._config.is_plan(merged_at):
                found.baseline = await self._merged_text(merged_at, found.blob)
            return found

    async def _merged_text(self, path: str, edit_blob: str) -> Document | None:
        self._base = self._base or asyncio.create_task(base_tree(self._pr.client, self._pull))
        try:
            return await read_document(self._pr, await self._base, path, blob_alias(edit_blob, merged=True))
        except Unreadable:
            return None

    async def _follow_move(
        self, tree: GitHubTree, plan: Plan, found: list[Found], others: Sequence[ChangedFile]
    ) -> None:
        """Within one pull request a move shows as a new file, so it is recognised by its text."""
        taken = {*self._known.plans, *self._known.shelved}
        candidates = [each for each in found if each.file.path not in taken and not each.moved_from]
        others = [f for f in others if f.sha == plan.blob or PurePosixPath(f.path).suffix.lower() in TEXT_SUFFIXES]
        name = PurePosixPath(plan.path).stem
        others.sort(key=lambda file: (file.sha != plan.blob, PurePosixPath(file.path).stem != name))
        unread = [file for file in others[:MOVE_CANDIDATES] if all(file.path != each.file.path for each in found)]
        candidates += await asyncio.gather(*(self._read(tree, file) for file in unread))
        old = await self._pr.earlier_text(plan.path, plan.version) if candidates else None
        for each in candidates:
            if old and each.document and compare(old, each.document).share < SAME_DOCUMENT:
                each.moved_from = plan.path
                if each not in found:
                    found.append(each)
                return

    async def _trace(self, found: Found) -> None:
        pr, repo, path = self._pr, self._pr.address.repo.id, found.file.path
        ledgers, plan = pr.store.ledgers, self._known.plans.get(path)
        snapshots = await ledgers.snapshots(repo, found.version)
        if plan and plan.version == found.version:
            snapshots.pop(pr.address.key, None)
        found.snapshots = list(snapshots.values())
        if found.document is None:
            return
        await pr.keep_text(found.document)
        if found.baseline:
            await pr.keep_text(found.baseline)
            found.precedents = precedents(list((await ledgers.snapshots(repo, found.baseline.digest)).values()))
        if not (found.snapshots or plan or found.moved_from or path in self._known.shelved):
            found.snapshots = await self._ancestors(found.document, found.baseline)

    async def _ancestors(self, document: Document, baseline: Document | None) -> list[Snapshot]:
        """A text that nobody has seen may still be an edit of one from another pull request."""
        pr, address = self._pr, self._pr.address
        ledgers = pr.store.ledgers
        if address.queue_commit:
            origin = await ledgers.find(address.repo.id, str(address.number))
            return [origin.snapshot(origin.plans[document.path])] if origin and document.path in origin.plans else []
        version = None if baseline else await ledgers.latest_version(address.repo.id, document.path)
        old = await pr.earlier_text(document.path, version) if version else None
        if version is None or old is None or compare(old, document).share >= SAME_DOCUMENT / 2:
            return []
        return list((await ledgers.snapshots(address.repo.id, version)).values())
