"""Traces a plan's text back through the merged pull requests that made it. See `app.ledger.history`."""

import asyncio
from collections import deque
from dataclasses import dataclass, field, replace

from app.jobs.merged_steps import MergedSteps
from app.jobs.pull_context import PullContext
from app.ledger.history import History, Step, weigh
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.reviews import Terms
from app.plans import compare
from app.plans.patches import Patch, Sentences, sentences_of
from app.pulls.changed_plans import ChangedPlan
from app.pulls.waivers import loses_waivers

MOST_VERSIONS = 200
NEARLY_THE_SAME = 0.25  # less than this share of its words changed

Candidate = tuple[Ledger, Plan]


@dataclass
class HistoryTracer:
    """For one plan. `known` is its pull request's ledger."""

    pr: PullContext
    merged: MergedSteps
    known: Ledger
    plan: ChangedPlan
    terms: Terms
    _steps: dict[tuple[int, str], Step | None] = field(default_factory=dict)
    _sentences: dict[str, Sentences] = field(default_factory=dict)

    @property
    def _baseline(self) -> str | None:
        return self.plan.baseline.digest if self.plan.baseline else None

    async def trace(self) -> History:
        by_version = await self._follow_versions(with_results_only=True)
        if by_version.complete:
            return by_version
        paths = [self.plan.path, *self.plan.paths, *([self.plan.baseline.path] if self.plan.baseline else [])]
        candidates = await self.merged.at_paths(paths)
        by_edit = await self._undo_edits(by_version.steps, candidates)
        if by_edit.complete:
            return by_edit

        # Some of the text needs a review. What people settled in the rest still holds.
        with_unread = await self._follow_versions(with_results_only=False)
        steps = with_unread.steps if with_unread.complete else [*by_edit.steps, *with_unread.steps]
        if steps and not with_unread.complete:
            steps = [*await self._first_review(candidates), *steps]
        steps += await self._separate_files(candidates)
        return History(list({(step.number, step.plan.path): step for step in steps}.values()))

    async def _follow_versions(self, *, with_results_only: bool) -> History:
        """The shortest way back, where each step began with the text that another ended with. Or else the longest."""
        own = self._own_step()
        ways: deque[tuple[str, list[Step]]] = deque([(self.plan.version, [])])
        seen = {self.plan.version}
        later: list[Step] = []
        while ways and len(seen) <= MOST_VERSIONS:
            version, later = ways.popleft()
            if own and later and version == own.plan.version:
                return History([own, *later], complete=True)
            for candidate in await self.merged.ending_at(version):
                step = await self._step(candidate)
                if step is None or (with_results_only and not step.has_result):
                    continue
                if step.start is None or step.start == self._baseline:
                    return History([step, *later], complete=True)
                if step.start not in seen:
                    seen.add(step.start)
                    ways.append((step.start, [step, *later]))
        return History(later)

    def _own_step(self) -> Step | None:
        """This pull request's last result, on which edits that were merged into its branch since can build."""
        plan = self.known.plans.get(self.plan.path)
        if plan is None or not plan.is_file:
            return None
        step = weigh(self.known, self.known.snapshot(plan), self.terms)
        return step if step.has_result and step.start in (None, self._baseline) else None

    async def _undo_edits(self, later: list[Step], candidates: list[Candidate]) -> History:
        """Goes on where versions do not meet, as after a cherry-pick, or two edits that were merged side by side.

        It takes merged edits out of the text, until what is left is the base's text or one that was read whole.
        """
        steps = list(later)
        taken = {step.number for step in steps}
        patches = [
            (ledger, plan, Patch(old, new))
            for ledger, plan in candidates
            if plan.baseline and plan.version != self._baseline and ledger.address.number not in taken
            if (old := await self._text(plan.baseline)) and (new := await self._text(plan.version))
        ]
        if not patches:
            return History(steps)
        text = await self._text(steps[0].start if steps else self.plan.version)
        base = await self._text(self._baseline)
        patches = [each for each in patches if not (base and each[2].undo(base))]
        while text and (undone := await self._undo_one(text, patches)):
            step, text = undone
            steps.insert(0, step)
            if text == base:
                return History(steps, complete=True)
            if first := await self._read_whole(text, candidates):
                return History([first, *steps], complete=True)
        return History(steps)

    async def _undo_one(
        self, text: Sentences, patches: list[tuple[Ledger, Plan, Patch]]
    ) -> tuple[Step, Sentences] | None:
        """Undoes the newest merged edit that the text has, and takes it off the list."""
        for index, (ledger, plan, patch) in enumerate(patches):
            if (undone := patch.undo(text)) and (step := await self._step((ledger, plan))) and step.has_result:
                del patches[index]
                return replace(step, start=plan.baseline), undone  # whatever else it read is not in this text
        return None

    async def _read_whole(self, text: Sentences, candidates: list[Candidate]) -> Step | None:
        for ledger, plan in filter(_may_be_whole, candidates):
            step = await self._step((ledger, plan)) if await self._text(plan.version) == text else None
            if step and step.has_result and step.start is None:
                return step
        return None

    async def _first_review(self, candidates: list[Candidate]) -> list[Step]:
        """The newest merged review of the whole plan, if the text is still much the same and new to the base."""
        document = self.plan.document
        if document is None or self.plan.baseline:
            return []
        for ledger, plan in filter(_may_be_whole, candidates):
            old = await self.pr.earlier_text(plan.path, plan.version)
            if old and compare(old, document).share < NEARLY_THE_SAME and (step := await self._step((ledger, plan))):
                return [step]
        return []

    async def _separate_files(self, candidates: list[Candidate]) -> list[Step]:
        """Those of its files that were merged as plans of their own, before they counted as one."""
        blobs = {file.blob for file in self.plan.files if file.changed} if len(self.plan.files) > 1 else set()
        steps = [await self._step((ledger, plan)) for ledger, plan in candidates if plan.blob in blobs]
        return [step for step in steps if step]

    async def _step(self, candidate: Candidate) -> Step | None:
        ledger, plan = candidate
        key = (ledger.address.number, plan.path)
        if key not in self._steps:
            counts = not loses_waivers(ledger.snapshot(plan), self.plan.path, (await self.pr.setup()).config)
            self._steps[key] = await self.merged.confirmed(ledger, plan, self.terms) if counts else None
        return self._steps[key]

    async def _text(self, version: str | None) -> Sentences:
        """Empty if there is no such text."""
        if version is None:
            return ()
        if version not in self._sentences:
            document = await self.pr.earlier_text(self.plan.path, version)
            self._sentences[version] = await asyncio.to_thread(sentences_of, document) if document else ()
        return self._sentences[version]


def _may_be_whole(candidate: Candidate) -> bool:
    _, plan = candidate
    return plan.baseline is None or (plan.review is not None and plan.review.baseline is None)
