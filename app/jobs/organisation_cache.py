"""The shared config as last read, and the events that make it stale. The web process uses it, so it needs no GitHub."""

from collections.abc import Sequence

from app.config.fields import STORED
from app.config.organisation import Organisation, is_shared_repository
from app.store.organisations import Organisations
from handlers.requests import Installed, Repo, RepositoryChanged, Request, Uninstalled


async def cached(cache: Organisations, installation: int) -> tuple[Organisation | None, bool]:
    """What was last read, and whether it is still fresh."""
    text, is_fresh = await cache.get(installation)
    return Organisation.model_validate_json(text, context=STORED) if text else None, is_fresh


async def note_shared_changes(cache: Organisations, requests: Sequence[Request]) -> list[Request]:
    """Marks the shared config as stale, if one of these events may have changed what is shared.

    Returns the requests that need a job: all but the changes to repositories that share nothing.
    """
    kept = []
    for request in requests:
        if isinstance(request, RepositoryChanged):
            if not await _is_shared_from(cache, request.repo):
                continue
            await cache.note_change(request.repo.installation)
        elif isinstance(request, Installed):
            await cache.note_change(request.installation)
        elif isinstance(request, Uninstalled):
            await cache.stop_renewing(request.installation)
        kept.append(request)
    return kept


async def _is_shared_from(cache: Organisations, repo: Repo) -> bool:
    if is_shared_repository(repo.name):
        return True
    last, _ = await cached(cache, repo.installation)
    return last is not None and any(source.repository.lower() == repo.name.lower() for source in last.records)
