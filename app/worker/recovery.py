"""What becomes of a job that fails: it waits and tries again, stops cleanly, or ends with a word on the check."""

import random
import traceback
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import structlog
from structlog.contextvars import bind_contextvars, clear_contextvars

from app.github.errors import Denied, Missing, PostingTooFast, RateLimited, Rejected, Unauthorized, Unreachable
from app.jobs.pull_context import PullContext, Service
from app.jobs.user_action import identify
from app.ledger.causes import Cause
from app.ledger.ledger import Ledger
from app.publish.outbox import say
from app.rendering.render import render
from app.store.connection import NewerFormat, Unavailable
from app.store.worker import Attempt, Later
from app.worker import catalogue
from app.worker.dispatch import JobAttempt
from handlers.requests import Commanded, Edited

MOST_FAILURES = 3
MOST_ATTEMPTS = 8  # crashes count too, and most of those are not the job's fault
LONGEST_WAIT = 300
GRACE_SECONDS = 5  # GitHub can answer 404 for a moment about what it has just announced
MOST_SETBACKS = 20  # about an hour; after that, an error from a GitHub that otherwise answers is no outage
TEMPORARY = (Later, RateLimited, Unreachable, Unauthorized, NewerFormat, *Unavailable)
log = structlog.get_logger()


async def perform(service: Service, attempt: Attempt) -> None:
    clear_contextvars()
    bind_contextvars(
        job=attempt.name, **{key: attempt.payload[key] for key in ("delivery", "run") if key in attempt.payload}
    )
    job_attempt = JobAttempt(service, attempt)
    try:
        if attempt.number > MOST_ATTEMPTS:
            log.error("gave up on a job that keeps stopping its worker")
        elif await _succeeds(service, lambda: _do_or_stop(job_attempt, attempt)):
            return
        elif attempt.number < MOST_FAILURES:
            raise Later(attempt.number / 2, failure=True)
        await _succeeds(service, lambda: _give_up(job_attempt))
    except RateLimited as limit:
        log.warning("rate limited", seconds=limit.seconds)
        if job_attempt.installation and not isinstance(limit, PostingTooFast):
            await service.store.locks.pause(job_attempt.installation, limit.seconds)
        raise Later(limit.seconds + random.random()) from None
    except (Unreachable, Unauthorized, NewerFormat, *Unavailable) as error:
        log.warning("will try again", error=type(error).__name__)
        await _count(service, "unreachable")
        raise Later(await _back_off(service, attempt)) from None


async def _back_off(service: Service, attempt: Attempt) -> float:
    setbacks = 1
    with suppress(NewerFormat, *Unavailable):
        setbacks = await service.store.queue.setback(attempt.job)
    return min(LONGEST_WAIT, 2.0 ** min(setbacks - 2, 10)) * random.uniform(0.5, 1)


async def _succeeds(service: Service, step: Callable[[], Awaitable[None]]) -> bool:
    """Run `step`, and log any fault. This is the one catch-all; a temporary failure is raised."""
    try:
        await step()
    except TEMPORARY:
        raise
    except Exception as error:
        # Frames only: an exception's own text may quote a plan.
        log.error("job failed", error=type(error).__name__, trace="".join(traceback.format_tb(error.__traceback__)))
        await _count(service, "fault")
        return False
    return True


async def _do_or_stop(job_attempt: JobAttempt, attempt: Attempt) -> None:
    await job_attempt.locate()
    try:
        await _do(job_attempt, attempt)
        log.info("done", seconds=round(attempt.age, 3))
    except Unauthorized:
        raise
    except (Denied, Missing) as refusal:
        if isinstance(refusal, Missing) and attempt.age < GRACE_SECONDS:
            raise Later(1) from None
        log.warning("stopped: GitHub refuses", reason=str(refusal))
        await _count(job_attempt.service, "refused")
        await _stop_without_access(job_attempt)


async def _do(job_attempt: JobAttempt, attempt: Attempt) -> None:
    """Do the job, following a transferred repository. A request that alone keeps failing counts as rejected."""
    try:
        await job_attempt.do()
    except (Denied, Missing):
        if not await job_attempt.follow_transfer():
            raise
        await job_attempt.do()
    except Unreachable as error:
        if job_attempt.pr is None or await job_attempt.service.store.queue.setbacks(attempt.job) < MOST_SETBACKS:
            raise
        await job_attempt.pr.fetch()
        raise Rejected(str(error)) from error


async def _count(service: Service, kind: str) -> None:
    with suppress(NewerFormat, *Unavailable):
        await service.store.counters.add([("errors", {"kind": kind}, 1)])


def _end_run(ledger: Ledger, run_id: str, cause: Cause) -> None:
    run = ledger.run(run_id)
    if run is None:
        return
    ledger.runs.remove(run)
    if run.kind == "review":
        for path in run.plans:
            ledger.plans[path].cause = cause
    elif cause.kind == "fault":
        catalogue.report_failure(ledger, run, f"fault.{run.id}", render("replies", "fault", run.kind))


async def _stop_without_access(job_attempt: JobAttempt) -> None:
    """End a job because the App is suspended, uninstalled or lacks a permission.

    Nothing is queued for later, since getting access back refreshes every open pull request.
    """
    if pr := job_attempt.pr:
        if job_attempt.name == "run":
            cause = Cause(kind="permission", detail="access to this pull request")
            await pr.update(lambda ledger: _end_run(ledger, job_attempt.payload["run"], cause))
            await pr.store.spending.release(pr.address, job_attempt.payload["run"])
        await _publish_what_works(pr)


async def _give_up(job_attempt: JobAttempt) -> None:
    """End a job that keeps failing, and say so on the check or in a reply."""
    await job_attempt.locate()
    pr = job_attempt.pr
    request = job_attempt.request
    if pr is None:
        return
    reads_the_pull = job_attempt.name in ("refresh", "adopt", "await_push") or (
        request and request.type in ("pull_changed", "merge_queued")
    )
    head = ""
    if reads_the_pull or not (await pr.load()).head:
        with suppress(Denied, Missing):
            head = pr.address.queue_commit or (await pr.fetch()).head

    def change(ledger: Ledger) -> None:
        _end_run(ledger, job_attempt.payload.get("run", ""), Cause(kind="fault"))
        if head:
            ledger.head = head
            ledger.hold = Cause(kind="fault")
        if isinstance(request, Commanded) or (isinstance(request, Edited) and request.ticked):
            say(ledger, f"fault.{identify(request)}", render("replies", "fault", "command"))

    await pr.store.ledgers.update(pr.address, change)  # announces nothing, since that may be what fails
    await pr.store.spending.release(pr.address, job_attempt.payload.get("run", ""))
    await _publish_what_works(pr)


async def _publish_what_works(pr: PullContext) -> None:
    """Publish as much as still works, down to the bare conclusion. Then the sweeper need not come back for it."""

    async def everything() -> None:
        await pr.load()
        await catalogue.conclude(pr)

    async def unless_refused(step: Callable[[], Awaitable[None]]) -> None:
        try:
            await step()
        except Unauthorized:
            raise
        except (Denied, Missing):
            await pr.store.ledgers.finished(pr.address, revision)

    revision = await pr.store.ledgers.revision(pr.address)
    for step in (everything, pr.publisher.publish):
        if await _succeeds(pr.service, partial(unless_refused, step)):
            return
    await _succeeds(pr.service, partial(unless_refused, pr.publisher.publish_bare_gate))
    if not pr.ledger.runs:
        await pr.store.ledgers.finished(pr.address, revision)
