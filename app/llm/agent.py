"""The user's own coding agent as the only model. It needs no key and no SDK, and what it spends is not known here."""

from typing import Protocol

from app.llm.catalog import AGENT, Model, Tier
from app.llm.models import Models
from app.llm.prices import TokenUsage
from app.llm.question import Question, T
from app.llm.settings import ModelSettings

ANSWERED_BY_AGENT = "Answered by your coding agent."
# Each answer comes from a fresh context. A quorum needs two members, so two of those have a name.
SUBAGENTS = (Model(AGENT, "subagent"), Model(AGENT, "second-subagent"))


class Agent(Protocol):
    def answer(self, question: Question[T]) -> tuple[T, str]:
        """The valid answer, and the text that it was read from."""


class AgentModels(Models):
    """Puts every question to the agent, whatever keys are set."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(ModelSettings.model_construct())
        self.agent = agent

    @property
    def vendors(self) -> list[str]:
        return [AGENT]

    def chain(self, tier: Tier, vendor: str | None = None) -> list[Model]:
        return list(SUBAGENTS) if vendor in (None, AGENT) else []

    def takes_images(self, model: Model) -> bool:
        return True

    def price(self, model: Model, usage: TokenUsage) -> float:
        return 0.0
