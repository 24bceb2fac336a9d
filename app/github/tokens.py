"""An access token, and patience with one that has not yet reached all of GitHub's servers."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")
FIRST_PAUSE = 0.25
LONGEST_PAUSE = 2


@dataclass
class Token:
    value: str = field(repr=False)
    permissions: dict[str, str] = field(default_factory=dict)
    expires: float = math.inf
    new_until: float = 0  # before this time, a refusal may only mean that the token is new

    @property
    def is_new(self) -> bool:
        return time.time() < self.new_until

    async def retry_while_new(self, use: Callable[[], Awaitable[T]], refusals: tuple[type[Exception], ...]) -> T:
        """Tries again for as long as the token is new. A newer token would only be refused for longer."""
        pause = FIRST_PAUSE
        while self.is_new:
            try:
                return await use()
            except refusals:
                await asyncio.sleep(min(pause, self.new_until - time.time()))
                pause = min(2 * pause, LONGEST_PAUSE)
        return await use()
