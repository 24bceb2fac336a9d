"""When a review that met an outage or a spent budget tries again, and what it remembers of its earlier tries."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from app.commands.review.use_case import NO_REVIEW
from app.jobs.run_context import RunContext
from app.ledger.plans import Plan
from app.llm import Asker, Losses
from app.store.spending import seconds_to_next_month

HOUR = 3600
TRIES_IN_THE_FIRST_DAY = 30
LATER_GROWTH = 1.25


def seconds_to_resume(plan: Plan, first_wait: float) -> float:
    """Waits double up to an hour. After a day they grow again, so that even years of probes cost next to nothing."""
    doubled: float = first_wait * 2 ** min(plan.retries - 1, 20)
    if plan.cause and plan.cause.kind == "budget":
        return min(doubled, seconds_to_next_month())
    later_tries = min(max(plan.retries - TRIES_IN_THE_FIRST_DAY, 0), 50)
    return min(doubled, HOUR * LATER_GROWTH**later_tries)


@asynccontextmanager
async def losses_carried_over(context: RunContext, plan: Plan, asker: Asker) -> AsyncIterator[None]:
    """Makes the automatic tries at one text share one limit on lost calls. A person who asks starts afresh."""
    notes = context.pr.archive.notes
    key = f"losses:{context.pr.address.number}:{plan.path}"
    resumed = plan.retries > 0 and not context.run.sender
    if resumed and (stored := await notes.get(key)):
        asker.losses = Losses.model_validate_json(stored)
    try:
        yield
    except NO_REVIEW:
        await notes.put(key, asker.losses.model_dump_json())
        raise
