"""Reads shared configs when they change or age, so that no review has to, and no valid one goes unseen."""

from app.config.organisation import shared_repository_of
from app.jobs.organisation import renew
from app.jobs.pull_context import Service
from app.store.queue import Job
from handlers.requests import Repo


async def read_changed(service: Service, repo: Repo) -> None:
    """Reads the shared config of the repository's owner, unless another job has done so since it changed."""
    if not (await service.store.organisations.get(repo.installation)).is_fresh:
        await renew(service.app, service.store, repo.installation, shared_repository_of(repo.name))


async def queue_renewals(service: Service) -> None:
    due = await service.store.organisations.take_due()
    await service.store.queue.add(*(Job("renew_organisation", {"installation": each}) for each in due))


async def renew_organisation(service: Service, installation: int) -> None:
    await service.store.locks.respect_pause(installation)
    await renew(service.app, service.store, installation)
