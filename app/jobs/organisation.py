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
        changes = await store.organisations.changes(repo.installation)
        known = _under_name(name, last)
        try:
            organisation = await read_as_app(app, repo.installation, known)
            await _store(app, store, repo.installation, organisation, changes)
        except GitHubError:
            if known.config is None:
                raise  # with no config to fall back on, the job waits for GitHub
            await store.organisations.put(repo.installation, known.model_dump_json(), changes, RETRY_SECONDS)
            return known
    return organisation


async def renew(app: App, store: Store, installation: int, name: str = "") -> None:
    """Reads the shared repository ahead of any review: `name`, or the one that is cached.

    If GitHub fails, a stale copy stays stale, so the next review tries for itself.
    """
    async with store.locks.hold(f"organisation:{installation}"):
        last, _ = await cached(store.organisations, installation)
        name = name or (last.repository if last else "")
        if not name:
            return
        changes = await store.organisations.changes(installation)
        try:
            organisation = await read_as_app(app, installation, _under_name(name, last))
            # If the cache was lost, only a review can fall back on what its repository remembers.
            if last or (organisation.reachable and not organisation.problem):
                await _store(app, store, installation, organisation, changes)
        except GitHubError:
            await store.organisations.renew_in(installation, UNANNOUNCED_SECONDS)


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


def _under_name(name: str, last: Organisation | None) -> Organisation:
    """The owner may have been renamed since `last` was read."""
    return last.model_copy(update={"repository": name}) if last else Organisation(repository=name)


async def _store(app: App, store: Store, installation: int, organisation: Organisation, changes: int) -> None:
    life = await _life_of(app, organisation)
    fresh_for = RETRY_SECONDS if organisation.never_valid else life
    await store.organisations.put(installation, organisation.model_dump_json(), changes, fresh_for)
    await store.organisations.renew_in(installation, life * RENEW_AFTER)
    if organisation.problem:
        log.warning("the organisation's config cannot be used", repository=organisation.repository)


async def _life_of(app: App, organisation: Organisation) -> int:
    """For how many seconds a copy is trusted. Every App hears when it is given a repository that it lacked."""
    if organisation.config is None and not organisation.reachable:
        return FRESH_SECONDS
    return FRESH_SECONDS if ANNOUNCING_EVENTS.issubset((await app.identity()).events) else UNANNOUNCED_SECONDS
