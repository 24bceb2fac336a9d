"""Finds three ways forward for stuck work, for the App and for a terminal."""

from dataclasses import replace

from app.commands.stuck.history import build_history
from app.commands.stuck.quorum import convene_quorum
from app.commands.stuck.result import StuckResult
from app.commands.stuck.sources import StuckSources
from app.deliberation.panel import Panel, Refused
from app.ledger.runs import StuckRequest
from app.llm import Asker, InMemoryLimit, SavedAnswers

MOST_USD = 5.0


class NoRecord(Refused):
    """There is nothing to state a problem from."""


class QuorumBudget(InMemoryLimit):
    """The money for one quorum: MOST_USD, or what is available if that is less."""

    def __init__(self, available_usd: float) -> None:
        self.usd = min(MOST_USD, available_usd)
        super().__init__(self.usd, "one quorum")


def should_try_top_tier(request: StuckRequest) -> bool:
    """Whether to advise a better model in place of a quorum, which costs more."""
    return request.tier == "standard"


async def stuck(
    panel: Panel, request: StuckRequest, sources: StuckSources, budget: QuorumBudget, saved: SavedAnswers
) -> StuckResult:
    """Raises Refused before anything is spent, and NoAnswer when there is no result."""
    history = await build_history(panel, request, sources)
    if not history.record:
        raise NoRecord("There is no commit, earlier run or log to go on. Say what you want and what you have tried.")
    asker = Asker(panel.models, budget, saved)
    asker.calls = panel.asker.calls  # so that they count as the run's
    return await convene_quorum(replace(panel, asker=asker, limit_usd=budget.usd), history)
