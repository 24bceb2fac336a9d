"""The operator's model settings, from the environment."""

from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from app.llm.catalog import Model, Tier


def _sendable(key: SecretStr) -> SecretStr:
    if not all("!" <= character <= "~" for character in key.get_secret_value()):
        raise ValueError("the key holds a space or a character that no key has; copy it again")
    return key


def _http_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or not url.isprintable():
        raise ValueError("give a URL that starts with http:// or https:// and names a host")
    return url


Key = Annotated[SecretStr, AfterValidator(_sendable)]
Url = Annotated[str, AfterValidator(_http_url)]
Chain = Annotated[tuple[Model, ...], NoDecode]


class ModelSettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="PLAN_PANEL_", env_ignore_empty=True, populate_by_name=True, hide_input_in_errors=True
    )

    anthropic_api_key: Key | None = Field(default=None, validation_alias="ANTHROPIC_API_KEY")
    openai_api_key: Key | None = Field(default=None, validation_alias="OPENAI_API_KEY")
    gemini_api_key: Key | None = Field(default=None, validation_alias="GEMINI_API_KEY")

    # A URL may hold a password, so none is shown.
    anthropic_base_url: Url = Field(
        default="https://api.anthropic.com", validation_alias="ANTHROPIC_BASE_URL", repr=False
    )
    openai_base_url: Url = Field(default="https://api.openai.com/v1", validation_alias="OPENAI_BASE_URL", repr=False)
    google_gemini_base_url: Url = Field(
        default="https://generativelanguage.googleapis.com/", validation_alias="GOOGLE_GEMINI_BASE_URL", repr=False
    )
    local_url: Url | None = Field(default=None, validation_alias="PLAN_PANEL_LOCAL_URL", repr=False)

    model_small: Chain = Field(default=(), validation_alias="PLAN_PANEL_MODEL_SMALL")
    model_standard: Chain = Field(default=(), validation_alias="PLAN_PANEL_MODEL_STANDARD")
    model_top: Chain = Field(default=(), validation_alias="PLAN_PANEL_MODEL_TOP")
    image_models: Chain = Field(default=(), validation_alias="PLAN_PANEL_IMAGE_MODELS")
    model_timeout: float = Field(default=300, gt=0, allow_inf_nan=False, validation_alias="PLAN_PANEL_MODEL_TIMEOUT")
    model_retry_seconds: float = Field(
        default=1, ge=0, allow_inf_nan=False, validation_alias="PLAN_PANEL_MODEL_RETRY_SECONDS"
    )

    @model_validator(mode="before")
    @classmethod
    def _strip_and_drop_blanks(cls, values: dict[str, Any]) -> dict[str, Any]:
        stripped = {name: value.strip() if isinstance(value, str) else value for name, value in values.items()}
        return {name: value for name, value in stripped.items() if value != ""}

    @field_validator("model_small", "model_standard", "model_top", "image_models", mode="before")
    @classmethod
    def _parse_chain(cls, value: object) -> object:
        if isinstance(value, str):
            return tuple(Model.parse(entry) for entry in value.split(",") if entry.strip())
        return value

    def named_models(self) -> dict[Tier, tuple[Model, ...]]:
        """What the operator chose for each tier. The tier that does most of the work is first."""
        return {"standard": self.model_standard, "top": self.model_top, "small": self.model_small}

    def enables(self, provider: str) -> bool:
        switches = {
            "anthropic": self.anthropic_api_key,
            "openai": self.openai_api_key,
            "gemini": self.gemini_api_key,
            "local": self.local_url,
        }
        return bool(switches[provider])
