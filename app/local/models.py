"""The model settings, with a mistake in them named."""

from pydantic import ValidationError

from app.llm import ModelSettings
from app.settings import explain


def model_settings() -> ModelSettings:
    try:
        return ModelSettings()
    except ValidationError as error:
        raise explain(error) from None
