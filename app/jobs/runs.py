"""Carries out one run, from the slow queue."""

from app.config import ConfigError
from app.deliberation.desk import Refused
from app.jobs import catalogue
from app.jobs.visit import Visit
from app.jobs.work import Unwanted, Work
from app.ledger.ledger import Ledger
from app.llm import NoAnswer
from app.plans import Unreadable
from app.words.render import render


async def carry_out(visit: Visit, run_id: str, waited: float) -> None:
    store, address = visit.store, visit.address
    await store.spending.release(address, run_id)  # whatever a killed attempt had reserved
    if run := visit.ledger.run(run_id):
        places = visit.settings.installation_runs
        async with store.locks.share(f"runs:{address.repo.installation}", places, address.repo.id, waited):
            try:
                await _attempt(Work(visit, run))
            finally:
                await store.spending.release(address, run_id)
    await catalogue.conclude(visit)


async def _attempt(work: Work) -> None:
    try:
        await work.watched(catalogue.RUNS[work.run.kind](work))
    except Unwanted:
        await work.finish(lambda _: "stopped")
    except (NoAnswer, Refused, ConfigError, Unreadable) as failure:
        reply = render("replies", "failed", work.run.kind, str(failure))

        def record(ledger: Ledger) -> str:
            work.say(ledger, reply)
            return "failed"

        await work.finish(record)
