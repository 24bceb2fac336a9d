"""Puts every case to every arm."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial

from app.deliberation.desk import Desk, Refused, together
from app.evaluation.arms import Branch, single_prompt
from app.evaluation.keys import KeyedCase
from app.evaluation.matching import match_findings
from app.evaluation.results import Arm, CaseResult, Stage, Trial
from app.evaluation.sharing import SharedAnswers, SharingAsker
from app.llm import CappedBudget, Models, NoAnswer
from app.plans import Document

CASES_AT_ONCE = 12
ONE_CALL = ("single", "briefed")
Reviewer = Callable[[Desk, Document, Stage], Awaitable[Trial]]


@dataclass(frozen=True)
class Experiment:
    models: Models
    limit_usd: float  # for each review
    arms: Sequence[Arm]
    push_fix: bool

    async def run(
        self, cases: Sequence[KeyedCase], repeats: int, done: Callable[[CaseResult], None]
    ) -> list[CaseResult]:
        turnstile = asyncio.Semaphore(CASES_AT_ONCE)

        async def sit(case: KeyedCase, repeat: int) -> CaseResult:
            async with turnstile:
                result = await _Sitting(self, case).result(repeat)
            done(result)
            return result

        # One repeat after another, so that each waits for the provider as a first run would.
        return [each for repeat in range(1, repeats + 1) for each in await together(sit(c, repeat) for c in cases)]


class _Sitting:
    """One case, once. Its arms share answers with one another and with no other sitting."""

    def __init__(self, experiment: Experiment, case: KeyedCase) -> None:
        self._experiment, self._case = experiment, case
        self._shared: SharedAnswers = {}

    async def result(self, repeat: int) -> CaseResult:
        case = self._case
        groups = await together(step(arm) for arm in self._experiment.arms for step in (self._flawed, self._sound))
        result = CaseResult(case=case.name, repeat=repeat, key=case.key, trials=[t for group in groups for t in group])
        try:
            await match_findings(self._desk(), case, result.trials)
        except NoAnswer as failure:
            result.matching_error = str(failure)
        return result

    async def _flawed(self, arm: Arm) -> list[Trial]:
        reviewer = self._reviewer(arm)
        first = await self._try(arm, reviewer, "flawed")
        if arm in ONE_CALL or not self._experiment.push_fix:
            return [first]
        if first.error:
            return [first, Trial(arm=arm, stage="fix", error="There was no review to push the fix over.")]
        return [first, await self._try(arm, reviewer, "fix")]

    async def _sound(self, arm: Arm) -> list[Trial]:
        return [await self._try(arm, self._reviewer(arm), "sound")]

    def _reviewer(self, arm: Arm) -> Reviewer:
        path = self._case.key.path
        return partial(single_prompt, arm) if arm in ONE_CALL else Branch(arm, self._case.setup.terms(path)).push

    async def _try(self, arm: Arm, reviewer: Reviewer, stage: Stage) -> Trial:
        desk, started = self._desk(), time.monotonic()
        try:
            trial = await reviewer(desk, self._case.flawed if stage == "flawed" else self._case.sound, stage)
        except (NoAnswer, Refused) as failure:
            trial = Trial(arm=arm, stage=stage, error=str(failure))
        trial.models = sorted({call.model for call in desk.asker.calls})
        trial.cost_usd, trial.seconds = desk.asker.cost_usd, time.monotonic() - started
        return trial

    def _desk(self) -> Desk:
        models, limit, setup = self._experiment.models, self._experiment.limit_usd, self._case.setup
        asker = SharingAsker(models, CappedBudget(limit, "PLAN_PANEL_RUN_BUDGET"), self._shared)
        return setup.desk(asker, self._case.tree, limit)
