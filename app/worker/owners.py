"""Whose events the service acts on."""

from contextlib import suppress

import structlog

from app.github.errors import Missing
from app.github.shapes import Identity
from app.jobs.pull_context import Service
from app.settings import Settings

STRANGER_SECONDS = 60  # between two looks at an owner who is not served, so that their events cost few requests
log = structlog.get_logger()


def may_serve(settings: Settings, app: Identity, owner: str) -> bool:
    """An enterprise's App serves wherever it is installed, since GitHub keeps it inside that enterprise."""
    return bool(app.enterprise and not app.owner) or settings.serves(owner, app.owner)


async def is_served(service: Service, installation: int, owner: str) -> bool:
    """Whether to act on an event from `owner`. Before one is dropped, both its name and ours are read afresh.

    The event may be from before a rename, and what is known of the App may be too.
    """
    app = service.app
    if may_serve(service.settings, await app.identity(), owner):
        return True
    stranger = f"stranger:{installation}:{owner}"
    if await service.store.locks.seconds_paused(stranger):
        return False
    identity = await app.identity(fresh=True)
    if may_serve(service.settings, identity, owner):
        return True
    with suppress(Missing):
        if may_serve(service.settings, identity, (await app.installation(installation)).owner):
            return True
    log.warning("ignoring an owner who is not in PLAN_PANEL_ALLOWED_OWNERS", owner=owner)
    await service.store.locks.pause(stranger, STRANGER_SECONDS)
    return False
