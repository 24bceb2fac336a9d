"""Asks GitHub whether another repository's text may still be used, since the event that ends this can be lost."""

import asyncio

from app.config.sharing import SharingCondition
from app.deliberation.setup import Setup
from app.github.errors import Denied, Missing, Unauthorized
from app.github.repositories import read_repo
from app.jobs.pull_context import PullContext
from app.llm import NoAnswer


async def confirmed_setup(pr: PullContext) -> Setup:
    """The setup for asking models. It costs no request unless it has central records or shared roles."""
    setup = await pr.setup()
    if await _is_still_shared(pr, setup):
        return setup
    await pr.store.organisations.note_change(pr.address.repo.installation)
    setup = await pr.fresh_setup()
    if await _is_still_shared(pr, setup):
        return setup
    raise NoAnswer("outage", "What the organisation shares has changed, and could not be read again.")


async def _is_still_shared(pr: PullContext, setup: Setup) -> bool:
    return all(await asyncio.gather(*(_holds(pr, condition) for condition in setup.sharing_conditions)))


async def _holds(pr: PullContext, condition: SharingCondition) -> bool:
    try:
        facts = await read_repo(pr.service.app.reader(pr.address.repo.installation, condition.repository))
    except Unauthorized:
        raise
    except (Denied, Missing):
        return False
    return condition.holds(facts.visibility, facts.pushed_at or "")
