"""What becomes of a job that fails: it waits and tries again, stops cleanly, or ends with a word on the check."""

import random
import traceback
from contextlib import suppress

import structlog
from structlog.contextvars import bind_contextvars, clear_contextvars

from app.github.errors import Denied, GitHubError, Missing, RateLimited, Unreachable
from app.github.pulls import read_pull
from app.jobs.dispatch import Errand
from app.jobs.turn import identify
from app.jobs.visit import Service, Visit
from app.ledger.ledger import Ledger
from app.ledger.plans import Cause
from app.publish.news import say
from app.publish.render import render
from app.store.connection import Unavailable
from app.store.worker import Attempt, Later
from handlers.requests import Commanded

MOST_FAILURES = 3
MOST_ATTEMPTS = 8  # crashes count too, and most of those are not the job's fault
LONGEST_WAIT = 300
GRACE_SECONDS = 5  # GitHub can answer 404 for a moment about what it has just announced
log = structlog.get_logger()


async def perform(service: Service, attempt: Attempt) -> None:
    clear_contextvars()
    bind_contextvars(
        job=attempt.name, **{key: attempt.payload[key] for key in ("delivery", "run") if key in attempt.payload}
    )
    errand = Errand(service, attempt)
    try:
        await errand.locate()
        if attempt.number > MOST_ATTEMPTS:
            log.error("gave up on a job that keeps stopping its worker")
            await _give_up(errand)
        else:
            await _try(errand, attempt)
    except RateLimited as limit:
        log.warning("rate limited", seconds=limit.seconds)
        if errand.installation:
            await service.store.locks.pause(errand.installation, limit.seconds)
        raise Later(limit.seconds + random.random()) from None
    except (Unreachable, *Unavailable) as error:
        log.warning("will try again", error=type(error).__name__)
        await _count(service, "unreachable")
        raise Later(min(LONGEST_WAIT, 0.5 + attempt.age / 4)) from None


async def _try(errand: Errand, attempt: Attempt) -> None:
    try:
        await errand.do()
        log.info("done", seconds=round(attempt.age, 3))
    except (Later, RateLimited, Unreachable, *Unavailable):
        raise
    except (Denied, Missing) as refusal:
        if isinstance(refusal, Missing) and attempt.age < GRACE_SECONDS:
            raise Later(1) from None
        log.warning("stopped: GitHub refuses", reason=str(refusal))
        await _count(errand.service, "refused")
        await _withdraw(errand)
    except Exception as error:
        # Frames only: an exception's own text may quote a plan.
        log.error("job failed", error=type(error).__name__, trace="".join(traceback.format_tb(error.__traceback__)))
        await _count(errand.service, "fault")
        if attempt.number < MOST_FAILURES:
            raise Later(attempt.number / 2, failure=True) from None
        await _give_up(errand)


async def _count(service: Service, kind: str) -> None:
    with suppress(*Unavailable):
        await service.store.counters.add([("errors", {"kind": kind}, 1)])


def _end_run(ledger: Ledger, run_id: str, cause: Cause) -> None:
    if run := ledger.run(run_id):
        ledger.runs.remove(run)
        for path in run.plans if run.kind == "review" else ():
            ledger.plans[path].cause = cause
        if run.kind != "review" and cause.kind == "fault":
            say(ledger, f"fault.{run.id}", render("replies", "fault", run.kind))


async def _withdraw(errand: Errand) -> None:
    """The App is suspended, uninstalled or lacks a permission. Getting it back refreshes every open pull request."""
    if visit := errand.visit:
        if errand.name == "run":
            cause = Cause(kind="permission", detail="access to this pull request")
            await visit.update(lambda ledger: _end_run(ledger, errand.payload["run"], cause))
            await visit.store.spending.release(visit.address, errand.payload["run"])
        await _last_word(visit)


async def _give_up(errand: Errand) -> None:
    visit, request = errand.visit, errand.request
    if visit is None:
        return
    reads_the_pull = errand.name in ("refresh", "adopt") or (
        request and request.type in ("pull_changed", "merge_queued")
    )
    head = ""
    if reads_the_pull:
        with suppress(Denied, Missing):
            head = visit.address.queue_commit or (await read_pull(visit.client, visit.address.number)).head

    def change(ledger: Ledger) -> None:
        _end_run(ledger, errand.payload.get("run", ""), Cause(kind="fault"))
        if head:
            ledger.head, ledger.hold = head, Cause(kind="fault")
        if isinstance(request, Commanded):
            say(ledger, f"fault.{identify(request)}", render("replies", "fault", "command"))

    await visit.update(change)
    await visit.store.spending.release(visit.address, errand.payload.get("run", ""))
    await _last_word(visit)


async def _last_word(visit: Visit) -> None:
    revision = await visit.store.ledgers.revision(visit.address)
    try:
        await visit.publisher.publish()
    except (RateLimited, Unreachable):
        raise
    except GitHubError:
        await visit.store.ledgers.finished(visit.address, revision)
