"""Money is reserved before a call and settled after it."""

import asyncio
from dataclasses import dataclass
from typing import Protocol

from app.llm.errors import OverBudget


class SpendingLimit(Protocol):
    @property
    def spare_usd(self) -> float:
        """What is neither spent nor reserved."""

    async def reserve(self, usd: float) -> None:
        """Holds the amount, or raises OverBudget."""

    async def settle(self, reserved: float, spent: float) -> None:
        """Releases a reservation and records what the call cost."""


class InMemoryLimit:
    """A limit kept in memory. `name` tells the user which limit to raise."""

    def __init__(self, limit_usd: float, name: str) -> None:
        self.limit_usd = limit_usd
        self.name = name
        self.spent_usd = 0.0
        self.reserved_usd = 0.0
        self._settled = asyncio.Event()

    @property
    def spare_usd(self) -> float:
        return max(0.0, self.limit_usd - self.spent_usd - self.reserved_usd)

    async def reserve(self, usd: float) -> None:
        # A reservation is a call's worst case, so money comes back when the calls in flight end.
        while usd <= self.limit_usd - self.spent_usd < usd + self.reserved_usd and self.reserved_usd > 1e-9:
            self._settled.clear()
            await self._settled.wait()
        if usd > self.spare_usd:
            raise OverBudget(
                f"The next model call could cost ${usd:.2f} and ${self.spare_usd:.2f} is left of the "
                f"${self.limit_usd:.2f} limit ({self.name}): raise that limit to go on."
            )
        self.reserved_usd += usd

    async def settle(self, reserved: float, spent: float) -> None:
        self.reserved_usd -= reserved
        self.spent_usd += spent
        self._settled.set()


@dataclass(frozen=True)
class BothLimits:
    """One plan's limit, in front of one that it shares with other work."""

    own: SpendingLimit
    shared: SpendingLimit

    @property
    def spare_usd(self) -> float:
        return min(self.own.spare_usd, self.shared.spare_usd)

    async def reserve(self, usd: float) -> None:
        await self.own.reserve(usd)
        try:
            await self.shared.reserve(usd)
        except BaseException:
            await self.own.settle(usd, 0)
            raise

    async def settle(self, reserved: float, spent: float) -> None:
        await self.own.settle(reserved, spent)
        await self.shared.settle(reserved, spent)
