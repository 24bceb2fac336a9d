"""Gives a check to the pull requests that were open before the App could see them."""

import math
import time
from datetime import datetime, timedelta
from typing import Any

from app.github.pulls import open_pulls
from app.github.quota import HourlyQuota
from app.jobs.pull_context import PullContext, Service
from app.jobs.reading import read
from app.jobs.scheduling import schedule_review
from app.jobs.syncing import sync_ledger
from app.ledger.ledger import Address, Ledger
from app.store.queue import Job
from app.store.worker import Later
from app.worker import catalogue, organisations
from handlers.requests import Installed, Repo

SECONDS_APART = 0.2  # keeps a burst within GitHub's limit for one endpoint, and leaves workers free for new events
QUOTA_KEPT = 0.5  # the part of the hour's requests that is left for new events


async def installed(service: Service, request: Installed, delivery: str, received: float) -> None:
    since = (await _arrival(service, request, delivery, received)).isoformat() if request.fresh else None
    chosen = set(request.repositories)
    repos = [repo async for repo in service.app.repositories(request.installation) if not chosen or repo.id in chosen]
    await service.store.queue.add(
        *_spread_out("adopt_repository", [{"repo": repo.model_dump(), "since": since} for repo in repos])
    )
    if repos:
        await organisations.read_changed(service, repos[0])


async def _arrival(service: Service, request: Installed, delivery: str, received: float) -> datetime:
    """When the App got these repositories, on GitHub's clock."""
    installation = await service.app.installation(request.installation)
    if installation.repository_selection != "all":
        return installation.updated_at
    # Under "All repositories", `updated_at` does not move when one is added.
    first_sent = await service.store.queue.first_sent(delivery)
    return first_sent or installation.read_at - timedelta(seconds=int(time.time() - received))


async def adopt_repository(service: Service, repo: Repo, since: str | None, waiting: list[int] | None) -> None:
    """Queue as many open pull requests as the pace allows, the most recently active first, and come back for the rest.

    `waiting` are the numbers that an earlier round left. Old pull requests get half of what GitHub lets us write.
    """
    locks = service.store.locks
    await locks.respect_pause(repo.installation)
    await locks.respect_pause(_adoptions(repo))
    if waiting is None:
        client = service.app.client(repo)
        pulls = sorted(await open_pulls(client), key=lambda pull: pull.updated_at, reverse=True)
        waiting = [pull.number for pull in pulls]
        await _spare_the_quota(service, repo, client.quota)
    admitted: list[dict[str, Any]] = []
    next_round = []
    try:
        for number in waiting:
            await locks.pace(_adoptions(repo), math.ceil(service.settings.writes_per_minute / 2))
            admitted.append({"address": Address(repo=repo, number=number).model_dump(), "since": since})
    except Later as later:
        rest = {"repo": repo.model_dump(), "since": since, "waiting": waiting[len(admitted) :]}
        next_round.append(Job("adopt_repository", rest, delay=later.seconds))
    await service.store.queue.add(*_spread_out("adopt", admitted), *next_round)


def _spread_out(name: str, payloads: list[dict[str, Any]]) -> list[Job]:
    return [Job(name, payload, delay=index * SECONDS_APART) for index, payload in enumerate(payloads)]


def _adoptions(repo: Repo) -> str:
    return f"adoptions:{repo.installation}"


async def _spare_the_quota(service: Service, repo: Repo, quota: HourlyQuota | None) -> None:
    if quota and quota.remaining < QUOTA_KEPT * quota.limit:
        await service.store.locks.pause(_adoptions(repo), quota.seconds_to_reset)


async def adopt(pr: PullContext, since: str | None) -> None:
    """Give an open pull request its check. Plans that nobody has touched since the App arrived need no review.

    `since` is when the App was installed, if it is new to the repository.
    """
    await pr.store.locks.respect_pause(_adoptions(pr.address.repo))
    state = await read(pr)
    await _spare_the_quota(pr.service, pr.address.repo, pr.client.quota)

    def change(ledger: Ledger) -> None:
        untouched = since and not ledger.head and state.pull.updated_at <= datetime.fromisoformat(since)
        in_a_burst = sync_ledger(ledger, state)
        for plan in ledger.files:
            if untouched and not (plan.review or plan.findings):
                plan.exempt_version = plan.version
        schedule_review(ledger, state, retry=True, in_a_burst=in_a_burst)

    await pr.update(change)
    await catalogue.conclude(pr)
