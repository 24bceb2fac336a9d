"""A run's money: reserved before each call against its own cap, the pull request's and the month's."""

import asyncio

from app.jobs.pull_context import PullContext
from app.llm import OverBudget
from app.store.spending import Balance

CONTENTION_PAUSE = 0.25


class MonthSpent(OverBudget):
    pass


class SharedBudget:
    """The limits that runs share. One for each run, whatever number of plans it has."""

    def __init__(self, pr: PullContext, run: str, limits: Balance) -> None:
        self._spending, self._address, self._run, self._limits = pr.store.spending, pr.address, run, limits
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
