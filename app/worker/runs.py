"""Carries out one run, from the slow queue."""

from app.config import ConfigError
from app.deliberation.panel import Refused
from app.jobs.pull_context import PullContext
from app.jobs.run_context import RunContext, Unwanted
from app.ledger.ledger import Ledger
from app.llm import NoAnswer
from app.plans import Unreadable
from app.rendering.render import render
from app.settings import Settings
from app.store.locks import Places
from app.worker import catalogue

INSTALLATION_SHARE = 10
CALLS_AT_ONCE_IN_A_RUN = 3


def _places(settings: Settings) -> Places:
    """An installation may go beyond its share until that would make others wait, for a worker or for a provider."""
    if settings.installation_runs:
        return Places(settings.installation_runs, while_idle=0)
    room = min(settings.worker_runs // 2, settings.provider_calls // CALLS_AT_ONCE_IN_A_RUN)
    return Places(INSTALLATION_SHARE, while_idle=room)


async def carry_out(pr: PullContext, run_id: str, waited: float) -> None:
    store = pr.store
    address = pr.address
    await store.spending.release(address, run_id)  # whatever a killed attempt had reserved
    if run := pr.ledger.run(run_id):
        places = _places(pr.settings)
        async with store.locks.share(f"runs:{address.repo.installation}", places, address.repo.id, waited):
            try:
                await _attempt(RunContext(pr, run))
            finally:
                await store.spending.release(address, run_id)
    await catalogue.conclude(pr)


async def _attempt(context: RunContext) -> None:
    """Do the run's work. If it is stopped or fails in a foreseen way, end it with that result."""
    request = context.run.request
    try:
        await context.watched(catalogue.RUNS[type(request)](context, request))
    except Unwanted:
        await context.finish(lambda _: "stopped")
    except (NoAnswer, Refused, ConfigError, Unreadable) as failure:
        reply = render("replies", "failed", context.run.kind, str(failure), context.has_answers)

        def record(ledger: Ledger) -> str:
            catalogue.report_failure(ledger, context.run, f"result.{context.run.id}", reply)
            return "failed"

        await context.finish(record)
