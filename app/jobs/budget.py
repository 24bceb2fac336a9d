"""A run's money: reserved before each call against its own cap, the pull request's and the month's."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from app.jobs.pull_context import PullContext
from app.llm import BothLimits, OverBudget
from app.store.spending import Balance

CONTENTION_PAUSE = 0.25


class MonthSpent(OverBudget):
    """The installation's budget for the month is used up."""


class SharedBudget:
    """One run's access to the limits that runs share: the pull request's and the month's."""

    spare_usd = math.inf  # only Redis knows what is left, and `reserve` asks it

    def __init__(self, pr: PullContext, run: str, limits: Balance) -> None:
        self._spending = pr.store.spending
        self._address = pr.address
        self._run = run
        self._limits = limits
        self._outstanding = 0.0
        self._writing = asyncio.Lock()

    async def reserve(self, usd: float) -> None:
        while True:
            async with self._writing:
                refusal = await self._spending.reserve(self._address, self._run, self._outstanding + usd, self._limits)
                if not refusal:
                    self._outstanding += usd
                    return
            # A reservation is a call's worst case, so money comes back when calls in flight end.
            if refusal != "busy" and self._outstanding < 1e-9:
                if refusal == "month":
                    raise MonthSpent(f"This installation's budget of ${self._limits.month:.2f} a month is used up.")
                raise OverBudget(f"This pull request's budget of ${self._limits.pull:.2f} is used up.")
            await asyncio.sleep(CONTENTION_PAUSE)

    async def settle(self, reserved: float, spent: float) -> None:
        async with self._writing:
            self._outstanding = max(0, self._outstanding - reserved)
            await self._spending.settle(self._address, self._run, self._outstanding, spent)


@dataclass(frozen=True)
class RunBudget(BothLimits):
    """A plan's own cap in front of the shared limits. It allows no new call for work that nobody wants any more."""

    require_wanted: Callable[[], Awaitable[None]]

    async def reserve(self, usd: float) -> None:
        await self.require_wanted()
        await super().reserve(usd)
