"""Follows a push or other change until GitHub's API shows it. That can be seconds after its webhook, rarely hours."""

import structlog

from app.commands.finalize.job import offer as finalize_offer
from app.github.pulls import read_pull
from app.github.shapes import Pull
from app.jobs.pull_context import PullContext
from app.jobs.reading import refresh
from app.jobs.user_action import identify
from app.store.queue import Job
from app.worker import catalogue
from handlers.requests import PullChanged

FIRST_WAIT = 0.5
LONGEST_WAIT = 300
PATIENCE_SECONDS = 6 * 3600  # the branch may also have been put back to its old head
log = structlog.get_logger()


async def pull_changed(pr: PullContext, event: PullChanged, waited: float = 0) -> None:
    state = await refresh(pr, event.push)
    if _lags_behind(state.pull, event):
        await _look_again_later(pr, event, waited)
    await finalize_offer.consider(state)
    await catalogue.conclude(pr)


async def look_again(pr: PullContext, event: PullChanged, waited: float) -> None:
    """Costs one request for as long as nothing has changed."""
    pull = await read_pull(pr.client, pr.address.number)
    if _lags_behind(pull, event):
        await _look_again_later(pr, event, waited)
    else:
        await pull_changed(pr, event, waited)


def _lags_behind(pull: Pull, event: PullChanged) -> bool:
    """Whether it was read as it was before the event. After two quick pushes, that can be before both."""
    older = event.at is not None and pull.updated_at < event.at
    if event.push is None:
        return older
    if pull.state != "open" or pull.head == event.push.after:
        return False
    return older or pull.head == event.push.before


async def _look_again_later(pr: PullContext, event: PullChanged, waited: float) -> None:
    if waited >= PATIENCE_SECONDS:
        log.warning("GitHub never showed a change that it announced")
        return
    wait = min(max(FIRST_WAIT, waited), LONGEST_WAIT)
    payload = {"address": pr.address.model_dump(), "event": event.model_dump(mode="json"), "waited": waited + wait}
    # The id keeps a job that is tried again from starting a second series of looks.
    job_id = f"await_push:{event.repo.id}:{event.number}:{identify(event)}:{waited}"
    await pr.store.queue.add(Job("await_push", payload, delay=wait, id=job_id))
