"""Puts every case to every arm."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from app.deliberation.panel import Panel, Refused, together
from app.evaluation.arms import SimulatedPull, agent
from app.evaluation.expense import expense_of
from app.evaluation.keys import KeyedCase
from app.evaluation.matching import match_findings
from app.evaluation.results import Arm, CaseResult, Stage, Trial
from app.evaluation.sharing import SharedAnswers, SharingAsker
from app.llm import InMemoryLimit, Models, NoAnswer
from app.plans import Document

CASES_AT_ONCE = 12
Reviewer = Callable[[Panel, Document, Stage], Awaitable[Trial]]


@dataclass(frozen=True)
class Experiment:
    models: Models
    limit_usd: float  # for each review
    arms: Sequence[Arm]
    push_fix: bool

    async def run(
        self, cases: Sequence[KeyedCase], repeats: int, done: Callable[[CaseResult], None]
    ) -> list[CaseResult]:
        slots = asyncio.Semaphore(CASES_AT_ONCE)

        async def run_case(case: KeyedCase, repeat: int) -> CaseResult:
            async with slots:
                result = await _CaseRun(self, case).result(repeat)
            done(result)
            return result

        # One repeat after another, so that each waits for the provider as a first run would.
        results: list[CaseResult] = []
        for repeat in range(1, repeats + 1):
            results += await together(run_case(case, repeat) for case in cases)
        return results


class _CaseRun:
    """One run of one case. Its arms share answers with one another, but not with other runs."""

    def __init__(self, experiment: Experiment, case: KeyedCase) -> None:
        self._experiment = experiment
        self._case = case
        self._shared: SharedAnswers = {}

    async def result(self, repeat: int) -> CaseResult:
        case = self._case
        groups = await together(step(arm) for arm in self._experiment.arms for step in (self._flawed, self._sound))
        trials = [trial for group in groups for trial in group]
        result = CaseResult(case=case.name, repeat=repeat, key=case.key, trials=trials)
        try:
            await match_findings(self._panel(self._asker()), case, result.trials)
        except NoAnswer as failure:
            result.matching_error = str(failure)
        return result

    async def _flawed(self, arm: Arm) -> list[Trial]:
        reviewer = self._reviewer(arm)
        sound = self._case.sound
        first = await self._try(arm, reviewer, self._case.flawed, "flawed")
        if arm == "agent" or sound is None or not self._experiment.push_fix:  # an agent reviews each push afresh
            return [first]
        if first.error:
            return [first, Trial(arm=arm, stage="fix", error="There was no review to push the fix over.")]
        return [first, await self._try(arm, reviewer, sound, "fix")]

    async def _sound(self, arm: Arm) -> list[Trial]:
        sound = self._case.sound
        return [await self._try(arm, self._reviewer(arm), sound, "sound")] if sound else []

    def _reviewer(self, arm: Arm) -> Reviewer:
        return agent if arm == "agent" else SimulatedPull(arm, self._case.setup.terms(self._case.key.path)).push

    async def _try(self, arm: Arm, reviewer: Reviewer, document: Document, stage: Stage) -> Trial:
        asker = self._asker()
        panel = self._panel(asker)
        started = time.monotonic()
        try:
            trial = await reviewer(panel, document, stage)
        except (NoAnswer, Refused) as failure:
            trial = Trial(arm=arm, stage=stage, error=str(failure))
        trial.models = sorted({call.model for call in asker.calls})
        trial.expense = expense_of(asker.exchanges, has_code=panel.repository.has_code)
        trial.cost_usd = asker.cost_usd
        trial.seconds = time.monotonic() - started
        return trial

    def _asker(self) -> SharingAsker:
        budget = InMemoryLimit(self._experiment.limit_usd, "PLAN_PANEL_RUN_BUDGET")
        return SharingAsker(self._experiment.models, budget, self._shared)

    def _panel(self, asker: SharingAsker) -> Panel:
        return self._case.setup.panel(asker, self._case.tree, self._experiment.limit_usd)
