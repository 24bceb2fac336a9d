"""The models that a terminal command asks."""

import os

from pydantic import ValidationError

from app.llm import Models, ModelSettings
from app.llm.agent import AgentModels
from app.llm.misspellings import misspellings
from app.local.agent.rounds import CURRENT_ROUND
from app.settings import SettingsError, explain


def model_settings() -> ModelSettings:
    """The settings, with a mistake in them named."""
    if slips := misspellings(os.environ):
        raise SettingsError(
            " ".join(f"{name} is not a setting: did you mean {meant}?" for name, meant in slips.items())
        )
    try:
        return ModelSettings()
    except ValidationError as error:
        raise explain(error) from None


def models_for(*work: str) -> Models:
    """The operator's models or, with --via-agent, the agent. `work` names what its requests belong to."""
    this_round = CURRENT_ROUND.get()
    return AgentModels(this_round.exchange(*work)) if this_round else Models(model_settings())
