"""Reads the models' settings. The service imports this too, so it loads nothing of the terminal."""

import os

from pydantic import ValidationError

from app.llm import ModelSettings
from app.llm.misspellings import misspellings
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
