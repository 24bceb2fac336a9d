"""What a run of the Action may spend."""

from app.commands.action.memory import Memory
from app.llm import InMemoryLimit


class PullLimit(InMemoryLimit):
    """The limit on a pull request. It counts what earlier runs spent, as far as is remembered."""

    def __init__(self, limit_usd: float, memory: Memory) -> None:
        super().__init__(limit_usd, "PLAN_PANEL_PR_BUDGET, or budget.pr in the config")
        self.spent_usd = memory.spent_usd
        self._memory = memory

    async def settle(self, reserved: float, spent: float) -> None:
        await super().settle(reserved, spent)
        self._memory.spent_usd = self.spent_usd
