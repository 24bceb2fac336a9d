"""Keeps each organisation's shared config at hand, so that a review asks GitHub nothing about it."""

from functools import partial

import structlog

from app.config.organisation import Organisation, shared_repository_of
from app.github.app import App
from app.github.errors import Denied, GitHubError, Missing, Unauthorized
from app.jobs.organisation_cache import cached
from app.pulls.organisation import broken, out_of_reach, read_organisation, with_current_records
from app.store.store import Store
from handlers.requests import Repo

FRESH_SECONDS = 3600  # events announce a change at once, so this is only for one that GitHub never sends
UNANNOUNCED_SECONDS = 300  # for an App that is not subscribed to those events
RETRY_SECONDS = 30
RENEW_AFTER = 0.8  # of a copy's life, so that no review finds it stale
ANNOUNCING_EVENTS = frozenset({"push", "repository"})
log = structlog.get_logger()


async def organisation_of(app: App, store: Store, repo: Repo, remembered: Organisation | None = None) -> Organisation:
    """The shared config of the repository's owner. `remembered` counts as the last valid one if the cache is lost."""
    last, is_fresh = await cached(store.organisations, repo.installation)
    if last and is_fresh:
        return last
    name = shared_repository_of(repo.name)
    async with store.locks.hold(f"organisation:{repo.installation}"):
        last, is_fresh = await cached(store.organisations, repo.installation)
        if last and is_fresh:
            return last
        if last is None and remembered and remembered.repository.lower() == name.lower():
            last = remembered
        return await _read_and_store(app, store, repo.installation, name, last)


async def renew(app: App, store: Store, installation: int) -> None:
    """Reads a cached config again, before it goes stale."""
    async with store.locks.hold(f"organisation:{installation}"):
        last, _ = await cached(store.organisations, installation)
        if last:
            await _read_and_store(app, store, installation, last.repository, last)


async def read_as_app(app: App, installation: int, last: Organisation) -> Organisation:
    client_for = partial(app.reader, installation)
    if not await app.can_read(installation, last.repository):
        return await with_current_records(client_for, out_of_reach(last))
    try:
        return await read_organisation(client_for, last)
    except Unauthorized:
        raise
    except (Denied, Missing) as refusal:
        return broken(last, str(refusal))


async def _read_and_store(
    app: App, store: Store, installation: int, name: str, last: Organisation | None
) -> Organisation:
    """If GitHub fails, the last config holds. If none is known, the job waits for it."""
    changes = await store.organisations.changes(installation)
    organisation = last.model_copy(update={"repository": name}) if last else Organisation(repository=name)
    life = UNANNOUNCED_SECONDS
    try:
        organisation = await read_as_app(app, installation, organisation)
        life = await _life_of(app, organisation)
        fresh_for = RETRY_SECONDS if organisation.never_valid else life
    except GitHubError:
        if organisation.config is None:
            raise
        fresh_for = RETRY_SECONDS
    await store.organisations.put(installation, organisation.model_dump_json(), changes, fresh_for)
    await store.organisations.renew_in(installation, life * RENEW_AFTER)
    if organisation.problem:
        log.warning("the organisation's config cannot be used", repository=name)
    return organisation


async def _life_of(app: App, organisation: Organisation) -> int:
    """For how many seconds a copy is trusted. Every App hears when it is given a repository that it lacked."""
    if organisation.config is None and not organisation.reachable:
        return FRESH_SECONDS
    return FRESH_SECONDS if ANNOUNCING_EVENTS.issubset((await app.identity()).events) else UNANNOUNCED_SECONDS
