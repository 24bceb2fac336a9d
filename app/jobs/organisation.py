"""Keeps each organisation's shared config at hand, so that a review asks GitHub nothing about it."""

import structlog

from app.config.organisation import Organisation, shared_repository_of
from app.github.app import App
from app.github.errors import Denied, GitHubError, Missing, Unauthorized
from app.jobs.organisation_cache import cached
from app.pulls.organisation import broken, out_of_reach, read_organisation
from app.store.store import Store
from handlers.requests import Repo

FRESH_SECONDS = 300  # a push is noticed at once; this is for an App that is not sent pushes, and for a lost delivery
RETRY_SECONDS = 30
log = structlog.get_logger()


async def organisation_of(app: App, store: Store, repo: Repo, remembered: Organisation | None = None) -> Organisation:
    """The shared config of the repository's owner. `remembered` counts as the last valid one if the cache is lost."""
    name = shared_repository_of(repo.name)
    last, is_fresh = await cached(store.organisations, repo.installation)
    if last and is_fresh:
        return last
    async with store.locks.hold(f"organisation:{repo.installation}"):
        last, is_fresh = await cached(store.organisations, repo.installation)
        if last and is_fresh:
            return last
        if last is None and remembered and remembered.repository.lower() == name.lower():
            last = remembered
        changes = await store.organisations.changes(repo.installation)
        organisation, fresh_for = await _read_or_keep(app, repo.installation, name, last)
        await store.organisations.put(repo.installation, organisation.model_dump_json(), changes, fresh_for)
    if organisation.problem:
        log.warning("the organisation's config cannot be used", repository=name)
    return organisation


async def read_as_app(app: App, installation: int, last: Organisation) -> Organisation:
    if not await app.can_read(installation, last.repository):
        return out_of_reach(last)
    try:
        return await read_organisation(lambda name: app.reader(installation, name), last)
    except Unauthorized:
        raise
    except (Denied, Missing) as refusal:
        return broken(last, str(refusal))


async def _read_or_keep(
    app: App, installation: int, name: str, last: Organisation | None
) -> tuple[Organisation, float]:
    """With the seconds for which it counts as fresh. If GitHub fails and no config is known, the job waits for it."""
    known = last.model_copy(update={"repository": name}) if last else Organisation(repository=name)
    try:
        organisation = await read_as_app(app, installation, known)
    except GitHubError:
        if known.config is None:
            raise
        return known, RETRY_SECONDS
    return organisation, RETRY_SECONDS if organisation.never_valid else FRESH_SECONDS
