"""Reviews the plans that need it, within the limits on one plan and on the pull request."""

from collections.abc import Sequence
from contextlib import ExitStack, aclosing
from dataclasses import replace

from app.commands.action.limits import PullLimit
from app.commands.action.memory import MemoryFile
from app.commands.review.case import ReviewOptions
from app.commands.review.cli.pull_plans import PullSource, is_no_plan, open_code, reason_to_wait
from app.commands.review.cli.run import review_subject
from app.commands.review.cli.subjects import Subject
from app.commands.review.use_case import NO_REVIEW, PLANS_AT_ONCE, cause_of, needs_review
from app.deliberation.panel import Panel, together
from app.github.pulls import access_of
from app.github.remote import NoCode
from app.ledger.causes import Cause
from app.ledger.findings import new_uid
from app.llm import Asker, BothLimits, InMemoryLimit, Models
from app.local.model_settings import model_settings


class PlanReviewer:
    """Does one run's model work."""

    def __init__(self, source: PullSource, memory_file: MemoryFile, models: Models, *, force: bool) -> None:
        budget = source.setup.config.budget
        self._source = source
        self._memory_file = memory_file
        self._models = models
        self._options = ReviewOptions(force=force)
        self._run_id = new_uid()
        self._for_a_plan = budget.lowers("run", source.settings.run_budget)
        self._for_the_pull = PullLimit(budget.lowers("pr", source.settings.pr_budget), memory_file.memory)

    async def review(self, due: list[Subject], *, asked: bool) -> None:
        memory = self._memory_file.memory
        spent_before = memory.spent_usd
        cause, due = (None, due) if asked else await self._reason_to_wait(due)
        cause = cause or await self._review_with_code(due)
        for subject in due:
            if cause and not subject.plan.up_to_date:
                subject.plan.cause = cause
        if (spend := memory.ledger.last_review) and spend.run == self._run_id:
            spend.usd = memory.spent_usd - spent_before  # of all the plans

    async def _reason_to_wait(self, due: list[Subject]) -> tuple[Cause | None, list[Subject]]:
        source = self._source
        could_spend = source.pull.from_fork and self._models.vendors and not self._memory_file.memory.ledger.approved_by
        if could_spend and not (await access_of(source.client, source.pull.author)).writes:
            return Cause(kind="maintainer"), due
        return await reason_to_wait(source, due, self._models, self._screen)

    async def _screen(self, due: list[Subject]) -> list[Subject]:
        plans = []
        for subject in due:
            try:
                if subject.plan.may_be_no_plan and await is_no_plan(subject, self._panel(subject)):
                    subject.plan.not_a_plan_version = subject.plan.version
                else:
                    plans.append(subject)
            except NO_REVIEW as failure:
                subject.plan.cause = cause_of(failure)
        return plans

    async def _review_with_code(self, due: list[Subject]) -> Cause | None:
        """Returns the cause if no review can start."""
        if not self._models.vendors:
            return Cause(kind="no_model")
        with ExitStack() as in_use:
            if due and self._source.setup.config.search:
                try:
                    code = await open_code(self._source, in_use)
                except NoCode as failure:
                    return Cause(kind="outage", detail=str(failure))
                due = [replace(subject, tree=code) for subject in due]
            for start in range(0, len(due), PLANS_AT_ONCE):
                batch = due[start : start + PLANS_AT_ONCE]
                await together(review_subject(each, self._options, self._panel(each), self._run_id) for each in batch)
        return None

    def _panel(self, subject: Subject) -> Panel:
        limits = BothLimits(InMemoryLimit(self._for_a_plan, "PLAN_PANEL_RUN_BUDGET"), self._for_the_pull)
        asker = Asker(self._models, limits, self._memory_file, salt=self._run_id if self._options.force else "")
        panel = subject.setup.panel(asker, subject.tree, self._for_a_plan)
        return replace(panel, changed_files=subject.changed_files)


async def review_due(
    subjects: Sequence[Subject], source: PullSource, memory_file: MemoryFile, *, asked: bool, force: bool
) -> None:
    """Reviews each plan that lacks a review, or notes why not. `asked` lifts what only waits for a person."""
    unreviewed = [each for each in subjects if needs_review(each.plan, ReviewOptions()) and not each.plan.overridden]
    due = list(subjects) if force else unreviewed
    if not due:
        return
    async with aclosing(Models(model_settings())) as models:
        await PlanReviewer(source, memory_file, models, force=force).review(due, asked=asked)
    if not any(subject.plan.cause for subject in due):
        memory_file.memory.answers = {}
