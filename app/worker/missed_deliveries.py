"""Picks out of GitHub's log the deliveries that never arrived."""

from collections.abc import AsyncIterable
from typing import NamedTuple

import handlers.events
from app.github.shapes import WebhookDelivery

REFUSED_FOR_GOOD = (400, 413)


class MissedDelivery(NamedTuple):
    first_attempt: WebhookDelivery
    attempts: int


async def missed_deliveries(newest_first: AsyncIterable[WebhookDelivery]) -> list[MissedDelivery]:
    """Those that a handler reads and whose every attempt failed, oldest first.

    The log can hold three days of traffic, so nothing is kept of a delivery that arrived at its first attempt.
    """
    missed: dict[str, MissedDelivery] = {}
    settled_later: set[str] = set()
    async for attempt in newest_first:
        if attempt.guid in settled_later or not handlers.events.reads(attempt.event, attempt.action):
            continue
        later = missed.pop(attempt.guid, None)
        if not _is_settled(attempt):
            missed[attempt.guid] = MissedDelivery(attempt, later.attempts + 1 if later else 1)
        elif attempt.redelivery:
            settled_later.add(attempt.guid)
    return list(reversed(missed.values()))


def _is_settled(attempt: WebhookDelivery) -> bool:
    return 200 <= attempt.status_code < 300 or attempt.status_code in REFUSED_FOR_GOOD
