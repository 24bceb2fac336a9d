"""Finds a pull request's plans for the App, with what the repository remembers of each: its version and its past."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from app.config.paths import SUFFIXES
from app.deliberation.setup import Setup
from app.github.plan_files import read_plan
from app.github.shapes import ChangedFile, Pull
from app.github.trees import GitHubTree
from app.jobs.pull_context import PullContext
from app.jobs.versions import blob_alias
from app.ledger.ledger import Ledger
from app.ledger.lineage import precedents
from app.ledger.plans import Plan, Snapshot
from app.plans import Document, compare
from app.pulls.changed_plans import ChangedPlan, PlanReader

MOVE_CANDIDATES = 20
SAME_DOCUMENT = 0.5  # less than this share of its words changed
TEXT_SUFFIXES = (*SUFFIXES, "")


@dataclass
class Found(ChangedPlan):
    followed: bool = False  # it is outside the plan paths
    moved_from: str = ""
    snapshots: list[Snapshot] = field(default_factory=list)
    precedents: list[str] = field(default_factory=list)


def record_note(version: str) -> str:
    """The key of the note that marks a decision record which the App wrote. Such a file is no plan to review."""
    return f"record:{version}"


async def read_document(pr: PullContext, tree: GitHubTree, path: str) -> Document:
    """A plan, under the version that the repository has on record for it. Raises Unreadable."""
    document = await read_plan(tree, path, (await pr.setup()).privacy, pr.settings.max_plan_kib)
    entry = await tree.entry(path)
    versions = await pr.versions()
    return await versions.recognise(document, pr.ledger, blob_alias(entry.sha if entry else ""))


class PlanFinder:
    def __init__(self, pr: PullContext, pull: Pull, setup: Setup, known: Ledger) -> None:
        self._pr = pr
        self._config = setup.config
        self._known = known
        self._reader = PlanReader(pr.client, pull, setup, pr.settings.max_plan_kib)

    def plan_files(self, files: Sequence[ChangedFile], named: Collection[str]) -> list[ChangedFile]:
        """The files that config calls plans, that someone has named, or that were followed to where they are."""
        followed = {plan.path for plan in self._known.known_files if plan.followed}
        return self._reader.plan_files(files, also={*named, *followed})

    async def find(self, files: Sequence[ChangedFile], plan_files: Sequence[ChangedFile]) -> list[Found]:
        changed = await asyncio.gather(*map(self._recognise, await self._reader.changed(plan_files)))
        found = [each for each in changed if not await self._pr.archive.notes.get(record_note(each.version))]
        present = {file.path for file in plan_files}
        other_files = [file for file in files if file.path not in present]
        for plan in self._known.known_files:
            if plan.path not in present:
                # Only a blocker is worth following out of the plan paths.
                await self._follow_move(plan, found, other_files if plan.blockers else [])
        await asyncio.gather(*map(self._trace, found))
        return found

    async def _recognise(self, plan: ChangedPlan) -> Found:
        """Gives its texts the versions that the repository has on record for them."""
        found = Found(plan.file, plan.blob, problem=plan.problem, followed=not self._config.is_plan(plan.file.path))
        versions = await self._pr.versions()
        if plan.document:
            found.document = await versions.recognise(plan.document, self._pr.ledger, blob_alias(plan.blob))
        if plan.baseline:
            alias = blob_alias(plan.blob, merged=True)
            found.baseline = await versions.recognise(plan.baseline, self._pr.ledger, alias)
        return found

    async def _read(self, file: ChangedFile) -> Found:
        return await self._recognise(await self._reader.read(file))

    async def _follow_move(self, plan: Plan, found: list[Found], others: Sequence[ChangedFile]) -> None:
        """Looks for a plan that has left its path. A move shows as a new file, so it is recognised by its text."""
        taken = {*self._known.plans, *self._known.shelved}
        candidates = [each for each in found if each.file.path not in taken and not each.moved_from]
        already_read = {each.file.path for each in found}
        unread = [file for file in _likeliest_moves(plan, others) if file.path not in already_read]
        candidates += await asyncio.gather(*map(self._read, unread))
        old = await self._pr.earlier_text(plan.path, plan.version) if candidates else None
        for each in candidates:
            if old and each.document and compare(old, each.document).share < SAME_DOCUMENT:
                each.moved_from = plan.path
                if each not in found:
                    found.append(each)
                return

    async def _trace(self, found: Found) -> None:
        """Stores its texts, and adds what other pull requests know about them."""
        pr = self._pr
        path = found.file.path
        plan = self._known.plans.get(path)
        snapshots = await self._snapshots(found.version)
        if plan and plan.version == found.version:
            snapshots.pop(pr.address.key, None)
        found.snapshots = list(snapshots.values())
        if found.document is None:
            return
        await pr.keep_text(found.document)
        if found.baseline:
            await pr.keep_text(found.baseline)
            found.precedents = precedents(list((await self._snapshots(found.baseline.digest)).values()))
        if not (found.snapshots or plan or found.moved_from or path in self._known.shelved):
            found.snapshots = await self._ancestors(found.document, found.baseline)

    async def _ancestors(self, document: Document, baseline: Document | None) -> list[Snapshot]:
        """What is known of the text that this new one was made from, if another pull request had it."""
        pr = self._pr
        address = pr.address
        ledgers = pr.store.ledgers
        if address.queue_commit:
            origin = await ledgers.find(address.repo.id, str(address.number))
            return [origin.snapshot(origin.plans[document.path])] if origin and document.path in origin.plans else []
        version = None if baseline else await ledgers.latest_version(address.repo.id, document.path)
        old = await pr.earlier_text(document.path, version) if version else None
        if version is None or old is None or compare(old, document).share >= SAME_DOCUMENT / 2:
            return []
        return list((await self._snapshots(version)).values())

    async def _snapshots(self, version: str) -> dict[str, Snapshot]:
        return await self._pr.store.ledgers.snapshots(self._pr.address.repo.id, version)


def _likeliest_moves(plan: Plan, files: Sequence[ChangedFile]) -> list[ChangedFile]:
    """The few files that could be the plan under another path: first the same bytes, then the same name."""
    name = PurePosixPath(plan.path).stem
    texts = [
        file for file in files if file.sha == plan.blob or PurePosixPath(file.path).suffix.lower() in TEXT_SUFFIXES
    ]
    texts.sort(key=lambda file: (file.sha != plan.blob, PurePosixPath(file.path).stem != name))
    return texts[:MOVE_CANDIDATES]
