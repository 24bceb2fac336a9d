"""Gives a check to the pull requests that were open before the App could see them."""

from datetime import datetime

from app.github.pulls import open_pulls
from app.jobs.pull_context import PullContext, Service
from app.jobs.reading import read
from app.jobs.scheduling import schedule_review
from app.jobs.syncing import sync_ledger
from app.ledger.ledger import Address, Ledger
from app.store.queue import Job
from app.worker import catalogue
from handlers.requests import Installed, Repo


async def installed(service: Service, request: Installed) -> None:
    since = (await service.app.installation(request.installation)).updated_at.isoformat() if request.fresh else None
    async for repo in service.app.repositories(request.installation):
        if not request.repositories or repo.id in request.repositories:
            await service.store.queue.add(Job("adopt_repository", {"repo": repo.model_dump(), "since": since}))


async def adopt_repository(service: Service, repo: Repo, since: str | None) -> None:
    addresses = [Address(repo=repo, number=pull.number) for pull in await open_pulls(service.app.client(repo))]
    await service.store.queue.add(*(Job("adopt", {"address": each.model_dump(), "since": since}) for each in addresses))


async def adopt(pr: PullContext, since: str | None) -> None:
    """Give an open pull request its check. Plans that nobody has touched since the App arrived need no review.

    `since` is when the App was installed, if it is new to the repository.
    """
    state = await read(pr)

    def change(ledger: Ledger) -> None:
        untouched = since and not ledger.head and state.pull.updated_at <= datetime.fromisoformat(since)
        in_a_burst = sync_ledger(ledger, state)
        for plan in ledger.files:
            if untouched and not (plan.review or plan.findings):
                plan.exempt_version = plan.version
        schedule_review(ledger, state, retry=True, in_a_burst=in_a_burst)

    await pr.update(change)
    await catalogue.conclude(pr)
