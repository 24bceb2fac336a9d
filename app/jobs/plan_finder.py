"""Finds a pull request's plans for the App, with what the repository remembers of each: its version and its past."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from app.config.layouts import PlanFiles
from app.deliberation.setup import Setup
from app.github.errors import Missing
from app.github.shapes import ChangedFile, Pull
from app.github.trees import GitHubTree
from app.jobs.history_tracer import NEARLY_THE_SAME, HistoryTracer
from app.jobs.merged_steps import MergedSteps
from app.jobs.pull_context import PullContext
from app.jobs.versions import blob_alias
from app.ledger.history import History
from app.ledger.ledger import Ledger
from app.ledger.lineage import precedents
from app.ledger.plans import Plan, Snapshot, blob_of
from app.ledger.regrouping import forerunners
from app.ledger.reviews import Terms
from app.ledger.voiding import without_waivers
from app.plans import Document, Unreadable, compare
from app.pulls.changed_plans import ChangedPlan, PlanReader, plan_files
from app.pulls.following import follows_anywhere, is_same_document, likeliest_moves, read_moved
from app.pulls.plan_tree import PlanTree
from app.pulls.waivers import loses_waivers


@dataclass
class Found(ChangedPlan):
    moved_from: str = ""
    regrouped: bool = False  # its files are as they were last seen, when they made other plans
    snapshots: list[Snapshot] = field(default_factory=list)
    precedents: list[str] = field(default_factory=list)
    history: History = field(default_factory=History)

    @property
    def sources(self) -> list[Snapshot]:
        """All that it takes findings from."""
        return [*self.snapshots, *(step.snapshot for step in self.history.steps)]


def record_note(version: str) -> str:
    """The key of the note that marks a decision record which the App wrote. Such a file is no plan to review."""
    return f"record:{version}"


async def read_document(pr: PullContext, tree: GitHubTree, path: str, *, alone: bool = False) -> Document:
    """The plan that a file or folder belongs to, under the version that the repository has on record for it.

    With `alone`, that file without any other. Raises Unreadable.
    """
    plans = PlanTree(tree, await pr.setup(), pr.settings.max_plan_kib)
    document = (await plans.read(PlanFiles(path, (path,)))).files[0] if alone else await plans.read_at(path)
    blobs = await plans.blobs(document.paths)
    versions = await pr.versions()
    return await versions.recognise(document, pr.ledger, blob_alias(blob_of(list(blobs.values()))))


class PlanFinder:
    """`files` are all that the pull request changes, and `named` those that someone asked to have treated as plans."""

    def __init__(
        self,
        pr: PullContext,
        pull: Pull,
        setup: Setup,
        known: Ledger,
        files: Sequence[ChangedFile],
        named: Collection[str],
    ) -> None:
        self._pr = pr
        self._setup = setup
        self._known = known
        self._files = files
        self._named = sorted({*named, *(plan.path for plan in known.known_files if plan.followed)})
        self._reader = PlanReader(pr.client, pull, setup, pr.settings.max_plan_kib, files)
        self._merged = MergedSteps(pr, pull, setup, self._reader)
        self.plan_files = plan_files(setup, files, self._named)

    async def find(self) -> list[Found]:
        with_includes = [plan.main_file for plan in self._known.files if len(plan.files) > 1]
        changed = await asyncio.gather(*map(self._recognise, await self._reader.changed(self._named, with_includes)))
        found = [each for each in changed if not await self._pr.archive.notes.get(record_note(each.version))]
        found = [each for each in found if each.document or not await self._links_to_passed_text(each)]
        present = {file.path for file in self.plan_files} - self._reader.aliases
        present |= {path for each in found for path in each.paths}
        other_files = [file for file in self._files if file.path not in present and file.status != "removed"]
        for plan in self._known.known_files:
            if plan.main_file not in present and all(each.path != plan.path for each in found):
                anywhere = follows_anywhere(self._known, plan, self._setup.config)
                await self._follow_move(plan, found, other_files if anywhere else [])
        names = {each.path for each in found}
        for each in found:
            each.regrouped = await self._is_regrouped(each, forerunners(self._known, each.paths, names - {each.path}))
        await asyncio.gather(*map(self._trace, found))
        return found

    async def _recognise(self, plan: ChangedPlan) -> Found:
        """Gives its texts the versions that the repository has on record for them."""
        found = Found(plan.path, plan.files, plan.followed, problem=plan.problem)
        versions = await self._pr.versions()
        if plan.document:
            found.document = await versions.recognise(plan.document, self._pr.ledger, blob_alias(plan.blob))
        if plan.baseline:
            alias = blob_alias(plan.blob, merged=True)
            found.baseline = await versions.recognise(plan.baseline, self._pr.ledger, alias)
        return found

    async def _links_to_passed_text(self, found: Found) -> bool:
        """Whether its files are links to a text that came through the gate on another branch, before it was moved."""
        linked = await self._recognise(await self._reader.behind_links(found))
        if linked.document is None:
            return False
        tracer = HistoryTracer(self._pr, self._merged, self._known, linked, self._setup.terms(*found.paths))
        history = await tracer.trace()
        return history.let_through

    async def _is_regrouped(self, found: Found, before: Sequence[Plan]) -> bool:
        """Whether it now takes in files that the head had already, as after an upgrade or a change of config."""
        if found.document is None or not before or [plan.paths for plan in before] == [found.paths]:
            return False
        if any(plan.path not in self._known.plans for plan in before) or len(found.files) == 1:
            return False
        try:
            last_seen = await (await self._reader.at(self._known.head)).read_at(found.path)
        except (Unreadable, Missing):
            return False
        return last_seen.substance_digest == found.document.substance_digest

    async def _read_moved(self, plan: Plan, file: ChangedFile) -> Found:
        return await self._recognise(await read_moved(self._reader, plan, file))

    async def _follow_move(self, plan: Plan, found: list[Found], others: Sequence[ChangedFile]) -> None:
        """Looks for a plan that has left its path. A move shows as a new file, so it is recognised by its text."""
        taken = {*self._known.plans, *self._known.shelved}
        candidates = [each for each in found if each.path not in taken and not each.moved_from]
        already_read = {path for each in found for path in each.paths}
        unread = [file for file in likeliest_moves(plan, others) if file.path not in already_read]
        candidates += await asyncio.gather(*(self._read_moved(plan, file) for file in unread))
        old = await self._pr.earlier_text(plan.path, plan.version) if candidates else None
        for each in candidates:
            if is_same_document(old, each.document):
                each.moved_from = plan.path
                if each not in found:
                    found.append(each)
                return

    async def _trace(self, found: Found) -> None:
        """Stores its texts, and adds what other pull requests know about them."""
        pr = self._pr
        path = found.path
        plan = self._known.plans.get(path)
        snapshots = await self._snapshots(found.version)
        if plan and plan.version == found.version:
            snapshots.pop(pr.address.key, None)
        found.snapshots = list(snapshots.values())
        if found.unchanged:  # only a diagram has changed, so what was said of the text is no result for this edit
            origin = snapshots.get(str(pr.address.number)) if pr.address.queue_commit else None
            found.snapshots = [s for s in found.snapshots if s is origin or await self._is_same_redrawing(s.plan)]
        if found.document is None:
            return
        await pr.keep_text(found.document)
        if found.baseline:
            await pr.keep_text(found.baseline)
            found.precedents = precedents(list((await self._snapshots(found.baseline.digest)).values()))
        has_a_past = found.moved_from or path in self._known.shelved or forerunners(self._known, found.paths, ())
        await self._trace_merges(found)
        has_a_history = found.history.complete or (found.history.steps and not pr.address.queue_commit)
        if not (found.snapshots or plan or has_a_past or has_a_history):
            found.snapshots = await self._ancestors(found.document, found.baseline)
        config = self._setup.config
        found.snapshots = [without_waivers(s) if loses_waivers(s, path, config) else s for s in found.snapshots]

    async def _is_same_redrawing(self, theirs: Plan) -> bool:
        """Whether that pull request also changed only diagrams, and had them reviewed as they are here."""
        reviewed = {path: mark.blob for path, mark in theirs.diagrams.items()}
        here = await (await self._reader.head()).blobs(list(reviewed))
        return theirs.baseline == theirs.version and bool(reviewed) and reviewed == here

    async def _trace_merges(self, found: Found) -> None:
        terms = self._setup.terms(*found.paths)
        if not (found.unchanged or self._has_result(found, terms)):
            found.history = await HistoryTracer(self._pr, self._merged, self._known, found, terms).trace()

    def _has_result(self, found: Found, terms: Terms) -> bool:
        """Whether this very text has a result or is getting one, so that its history would add nothing."""
        baseline = found.baseline.digest if found.baseline else None
        own = self._known.plans.get(found.path)
        if own and (own.version, own.baseline) == (found.version, baseline) and self._known.reviewing(own):
            return True
        results = [snapshot.plan for snapshot in found.snapshots]
        if own and own.version == found.version:
            results.append(own)
        here = {"terms": terms, "baseline": baseline}
        return any(
            plan.model_copy(update=here).reviewed or (plan.overridden and plan.baseline in (None, baseline))
            for plan in results
        )

    async def _ancestors(self, document: Document, baseline: Document | None) -> list[Snapshot]:
        """What is known of the text that this new one was made from, if another pull request had it."""
        pr = self._pr
        address = pr.address
        ledgers = pr.store.ledgers
        if address.queue_commit:
            origin = await ledgers.find(address.repo.id, str(address.number))
            if origin is None:
                return []
            return [origin.snapshot(plan) for plan in forerunners(origin, document.paths, skip=origin.shelved)]
        version = None if baseline else await ledgers.latest_version(address.repo.id, document.path)
        old = await pr.earlier_text(document.path, version) if version else None
        if version is None or old is None or compare(old, document).share >= NEARLY_THE_SAME:
            return []
        return list((await self._snapshots(version)).values())

    async def _snapshots(self, version: str) -> dict[str, Snapshot]:
        return await self._pr.store.ledgers.snapshots(self._pr.address.repo.id, version)
