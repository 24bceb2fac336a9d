"""Has a text reviewed once when several pull requests propose it at the same time.

Two reviews would cost twice as much, and each pull request would then show both sets of findings.
"""

from app.jobs.reading import refresh
from app.jobs.run_context import RunContext
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.runs import Run
from app.store.ledgers import refresh_job
from app.store.queue import Job
from app.store.worker import Later

WAIT_SECONDS = 2


async def wait_for_earlier_review(context: RunContext) -> None:
    """Raises Later while another pull request's review of the text is ahead, and Unwanted once its result is here."""
    has_result = False
    for path in context.run.plans:
        for other, theirs in await _same_plan_elsewhere(context, context.ledger.plans[path]):
            if any(_turn(run) < _turn(context.run) for run in other.reviews_of(theirs)):
                raise Later(WAIT_SECONDS)
            has_result = has_result or theirs.reviewed
    if has_result:
        await refresh(context.pr)
        context.catch_up()


def _turn(run: Run) -> tuple[float, str]:
    """One order for all runs, whatever their plans, so that two never wait for each other."""
    return run.queued_at, run.id


async def _same_plan_elsewhere(context: RunContext, plan: Plan) -> list[tuple[Ledger, Plan]]:
    """The plans in other pull requests whose review would serve for this one, unless it has one of this text."""
    if plan.review and plan.review.version == plan.version:
        return []
    address = context.pr.address
    ledgers = context.pr.store.ledgers
    numbers = await ledgers.pulls_with_version(address.repo.id, plan.version)
    others = [await ledgers.find(address.repo.id, key) for key in map(str, numbers) if key != address.key]
    return [(other, theirs) for other in others if other for theirs in other.files if _is_same(plan, theirs)]


def _is_same(plan: Plan, other: Plan) -> bool:
    return (plan.version, plan.baseline, plan.terms) == (other.version, other.baseline, other.terms)


async def refreshes_at_head(context: RunContext) -> list[Job]:
    """A refresh for each other pull request at this commit. They share a check, so one that waits holds them all."""
    address = context.pr.address
    ledgers = await context.pr.store.ledgers.at_head(address.repo.id, context.ledger.head)
    return [refresh_job(each.address) for each in ledgers if each.open and each.address.key != address.key]
