"""Reads shared configs when they change or age, so that no review has to, and no valid one goes unseen."""

from contextlib import suppress

from app.github.errors import GitHubError
from app.jobs.organisation import organisation_of, renew
from app.jobs.pull_context import Service
from app.store.queue import Job
from handlers.requests import Repo


async def read_changed(service: Service, repo: Repo) -> None:
    """Reads the shared config of the repository's owner, if an event has made it stale."""
    with suppress(GitHubError):  # it stays stale, so the next review reads it
        await organisation_of(service.app, service.store, repo)


async def queue_renewals(service: Service) -> None:
    due = await service.store.organisations.take_due()
    await service.store.queue.add(*(Job("renew_organisation", {"installation": each}) for each in due))


async def renew_organisation(service: Service, installation: int) -> None:
    with suppress(GitHubError):  # it goes stale, so a review reads it
        await service.store.locks.respect_pause(installation)
        await renew(service.app, service.store, installation)
