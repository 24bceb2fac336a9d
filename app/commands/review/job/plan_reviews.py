"""The reviews of one run's plans, a few at a time."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import replace
from functools import partial
from typing import TypeVar

from app.commands.review.case import Case, ReviewOptions
from app.commands.review.job.resuming import losses_carried_over
from app.commands.review.use_case import NO_REVIEW, PLANS_AT_ONCE, cause_of, open_case, review, screen_only
from app.deliberation.answers import Scope
from app.deliberation.panel import Panel, Progress, together
from app.jobs.budget import MonthSpent
from app.jobs.run_context import RunContext, Unwanted
from app.ledger.causes import Cause
from app.ledger.reviews import Outcome
from app.llm import KeptBreaking
from app.plans import Document
from app.pulls.triggers import over_plan_limit

T = TypeVar("T")


class PlanReviews:
    def __init__(self, context: RunContext, options: ReviewOptions, progress: Progress) -> None:
        self._context = context
        self._options = options
        self._progress = progress
        self._slots = asyncio.Semaphore(PLANS_AT_ONCE)
        self._plans = {path: context.ledger.plans[path] for path in context.run.plans}
        self.documents: dict[str, Document] = {}
        self.results: dict[str, Outcome | Cause | None] = dict.fromkeys(self._plans)  # None if it became unwanted

    async def carry_out(self) -> None:
        to_review = await self._screen_all() if self._may_be_over_the_limit() else dict.fromkeys(self._plans)
        await together(self._review(path, scoped) for path, scoped in to_review.items())

    def _may_be_over_the_limit(self) -> bool:
        """Whether the run was let through only because some of its files may be no plan."""
        context = self._context
        if context.run.sender or context.ledger.address.queue_commit:
            return False
        plans = self._plans.values()
        return len(plans) > context.pr.settings.max_plans and any(plan.may_be_no_plan for plan in plans)

    async def _screen_all(self) -> dict[str, Scope | None]:
        """Returns the plans to review, each with the scoper's answer: none, if too many prove to be plans."""
        pr = self._context.pr
        answers = await together(self._attempt(screen_only, path) for path in self._plans)
        left: dict[str, Scope | None] = {}
        for path, answer in zip(self._plans, answers, strict=True):
            if isinstance(answer, Outcome | Cause):
                self.results[path] = answer
            elif not isinstance(answer, Unwanted):
                left[path] = answer
        due = [(self._plans[path], self.documents[path]) for path in left]
        if cause := over_plan_limit(due, pr.settings.max_plans, pr.service.models):
            self.results.update(dict.fromkeys(left, cause))
            return {}
        return left

    async def _review(self, path: str, scoped: Scope | None) -> None:
        result = await self._attempt(partial(review, scoped=scoped), path)
        self.results[path] = None if isinstance(result, Unwanted) else result

    async def _attempt(
        self, work: Callable[[Panel, Case], Coroutine[None, None, T]], path: str
    ) -> T | Cause | Unwanted:
        context = self._context
        plan = self._plans[path]
        try:
            async with self._slots:
                panel = await context.panel(path, self._progress)
                if plan.is_file:
                    panel = replace(panel, description=context.ledger.description)
                document = await context.document(plan)
                self.documents[path] = document
                decisions = context.ledger.decisions_on(plan)
                case = await open_case(document, plan, decisions, self._options, partial(context.pr.earlier_text, path))
                async with losses_carried_over(context, plan, panel.asker):
                    return await context.watched(work(panel, case), path)
        except Unwanted as unwanted:
            return unwanted
        except NO_REVIEW as failure:
            return _cause(failure)


def _cause(failure: Exception) -> Cause:
    if isinstance(failure, MonthSpent):
        return Cause(kind="budget", detail=str(failure))
    if isinstance(failure, KeptBreaking):  # unlike an outage, this cause waits for `/panel`
        return Cause(kind="invalid", detail=str(failure))
    return cause_of(failure)
