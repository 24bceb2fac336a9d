"""How long to wait before a failed call is repeated, and when to stop repeating it."""

import random
from asyncio import sleep

from app.llm.errors import ProviderError

RETRIES = 2
RETRIES_WHEN_TOLD_WHEN = 5  # A low rate limit lets a panel's calls through a few at a time.
LONGEST_WAIT_SECONDS = 120


def worth_repeating(error: ProviderError, retries_made: int) -> bool:
    """Whether the failure was free, and will soon pass by itself."""
    if error.reason not in ("outage", "rate_limit") or error.billed or error.retry_after > LONGEST_WAIT_SECONDS:
        return False
    return retries_made < (RETRIES_WHEN_TOLD_WHEN if error.retry_after else RETRIES)


async def back_off(first_seconds: float, retries_made: int, at_least: float) -> None:
    seconds = first_seconds * 2**retries_made * random.uniform(1, 1.5)
    await sleep(max(seconds, min(at_least, LONGEST_WAIT_SECONDS)))
