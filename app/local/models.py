"""The models that a terminal command asks."""

from app.llm import Models
from app.llm.agent import AgentModels
from app.local.agent.rounds import CURRENT_ROUND
from app.local.model_settings import model_settings


def models_for(*work: str) -> Models:
    """The operator's models or, with --via-agent, the agent. `work` names what its requests belong to."""
    this_round = CURRENT_ROUND.get()
    return AgentModels(this_round.exchange(*work)) if this_round else Models(model_settings())
