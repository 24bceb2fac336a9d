"""The operator's model settings, from the environment."""

import re
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from app.llm.catalog import CLOUDS, PROVIDERS, Model, Tier, provider_named
from app.llm.prices import PRICE_FORMAT, Rates

SHORTEST_KEY = 8  # A shorter one is a placeholder, and could be part of any word.
CLOUD_VARIABLES = (
    "AWS_",
    "AZURE_",
    "CLOUD_ML_",
    "GOOGLE_CLOUD_",
    "GOOGLE_VERTEX_",
    "ANTHROPIC_BEDROCK_",
    "ANTHROPIC_FOUNDRY_",
    "ANTHROPIC_VERTEX_",
    "OPENAI_API_VERSION",
)


def _sendable(key: SecretStr) -> SecretStr:
    if not all("!" <= character <= "~" for character in key.get_secret_value()):
        raise ValueError("the key holds a space or a character that no key has; copy it again")
    return key


def _http_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or not url.isprintable():
        raise ValueError("give a URL that starts with http:// or https:// and names a host")
    return url


def _plain_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][\w.:-]*", name, re.ASCII):
        raise ValueError("give only the name, with no quotes, spaces or slashes")
    return name


def _entries(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(",") if entry.strip()]


def _provided_model(text: str) -> Model:
    model = Model.parse(text)
    provider_named(model.provider)  # refuses the agent
    return model


def _is_a_clouds(variable: str) -> bool:
    return variable.startswith(CLOUD_VARIABLES)


def _mentions_a_cloud(values: dict[str, Any]) -> bool:
    """Whether a cloud may have been chosen. If not, a fault in some other program's variable is none of ours."""
    chosen = " ".join(str(value) for name, value in values.items() if re.search("clouds|model_", name.lower()))
    return any(cloud in chosen.lower() for cloud in CLOUDS)


def reveal(key: SecretStr | None) -> str | None:
    return key.get_secret_value() if key else None


Key = Annotated[SecretStr, AfterValidator(_sendable)]
Url = Annotated[str, AfterValidator(_http_url)]
Name = Annotated[str, AfterValidator(_plain_name)]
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
    gateway_url: Url | None = Field(default=None, validation_alias="PLAN_PANEL_GATEWAY_URL", repr=False)
    gateway_key: Key | None = Field(default=None, validation_alias="PLAN_PANEL_GATEWAY_KEY")

    # Other programs set the clouds' own variables too, so those turn nothing on.
    clouds: Annotated[tuple[str, ...], NoDecode] = Field(default=(), validation_alias="PLAN_PANEL_CLOUDS")
    aws_region: Name | None = Field(default=None, validation_alias="AWS_REGION")
    bedrock_token: Key | None = Field(default=None, validation_alias="AWS_BEARER_TOKEN_BEDROCK")
    bedrock_base_url: Url | None = Field(default=None, validation_alias="ANTHROPIC_BEDROCK_BASE_URL", repr=False)
    mantle_base_url: Url | None = Field(default=None, validation_alias="ANTHROPIC_BEDROCK_MANTLE_BASE_URL", repr=False)
    vertex_project: Name | None = Field(default=None, validation_alias="ANTHROPIC_VERTEX_PROJECT_ID")
    vertex_region: Name | None = Field(default=None, validation_alias="CLOUD_ML_REGION")
    vertex_claude_base_url: Url | None = Field(default=None, validation_alias="ANTHROPIC_VERTEX_BASE_URL", repr=False)
    google_project: Name | None = Field(default=None, validation_alias="GOOGLE_CLOUD_PROJECT")
    google_location: Name = Field(default="global", validation_alias="GOOGLE_CLOUD_LOCATION")
    vertex_gemini_base_url: Url | None = Field(default=None, validation_alias="GOOGLE_VERTEX_BASE_URL", repr=False)
    foundry_resource: Name | None = Field(default=None, validation_alias="ANTHROPIC_FOUNDRY_RESOURCE")
    foundry_base_url: Url | None = Field(default=None, validation_alias="ANTHROPIC_FOUNDRY_BASE_URL", repr=False)
    foundry_api_key: Key | None = Field(default=None, validation_alias="ANTHROPIC_FOUNDRY_API_KEY")
    azure_endpoint: Url | None = Field(default=None, validation_alias="AZURE_OPENAI_ENDPOINT", repr=False)
    azure_api_key: Key | None = Field(default=None, validation_alias="AZURE_OPENAI_API_KEY")
    azure_ad_token: Key | None = Field(default=None, validation_alias="AZURE_OPENAI_AD_TOKEN")
    azure_api_version: Name | None = Field(default=None, validation_alias="OPENAI_API_VERSION")

    model_small: Chain = Field(default=(), validation_alias="PLAN_PANEL_MODEL_SMALL")
    model_standard: Chain = Field(default=(), validation_alias="PLAN_PANEL_MODEL_STANDARD")
    model_top: Chain = Field(default=(), validation_alias="PLAN_PANEL_MODEL_TOP")
    image_models: Chain = Field(default=(), validation_alias="PLAN_PANEL_IMAGE_MODELS")
    prices: Annotated[dict[Model, Rates], NoDecode] = Field(default={}, validation_alias="PLAN_PANEL_PRICES")
    model_timeout: float = Field(default=300, gt=0, allow_inf_nan=False, validation_alias="PLAN_PANEL_MODEL_TIMEOUT")
    model_retry_seconds: float = Field(
        default=1, ge=0, allow_inf_nan=False, validation_alias="PLAN_PANEL_MODEL_RETRY_SECONDS"
    )

    @model_validator(mode="before")
    @classmethod
    def _strip_and_drop_blanks(cls, values: dict[str, Any]) -> dict[str, Any]:
        stripped = {name: value.strip() if isinstance(value, str) else value for name, value in values.items()}
        given = {name: value for name, value in stripped.items() if value != ""}
        return given if _mentions_a_cloud(given) else {name: given[name] for name in given if not _is_a_clouds(name)}

    @field_validator("model_small", "model_standard", "model_top", "image_models", mode="before")
    @classmethod
    def _parse_chain(cls, value: object) -> object:
        if isinstance(value, str):
            return tuple(map(_provided_model, _entries(value)))
        return value

    @field_validator("clouds", mode="before")
    @classmethod
    def _parse_clouds(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        clouds = tuple(dict.fromkeys(_entries(value.lower())))
        if not set(clouds) <= set(CLOUDS):
            raise ValueError(f"each cloud must be one of {', '.join(CLOUDS)}")
        return clouds

    @field_validator("prices", mode="before")
    @classmethod
    def _parse_prices(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        pairs = [entry.rsplit("=", 1) for entry in _entries(value)]
        if any(len(pair) != 2 for pair in pairs):
            raise ValueError(PRICE_FORMAT)
        return {Model.parse(model): Rates.parse(rates) for model, rates in pairs}

    def named_models(self) -> dict[Tier, tuple[Model, ...]]:
        """What the operator chose for each tier. The tier that does most of the work is first."""
        return {"standard": self.model_standard, "top": self.model_top, "small": self.model_small}

    def all_named(self) -> list[Model]:
        return [model for chain in self.named_models().values() for model in chain]

    @property
    def server_without_model(self) -> str | None:
        """The server whose address is set while no model or cloud is chosen. Its owner expects plans to go there."""
        if self.all_named() or self.clouds:
            return None
        return "local" if self.local_url else "gateway" if self.gateway_url else None

    @property
    def api_keys(self) -> list[str]:
        secrets = [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]
        return [key for key in secrets if len(key) >= SHORTEST_KEY]

    def enables(self, provider: str) -> bool:
        """Whether the provider may be sent text. A cloud must be chosen: credentials that lie about are not enough."""
        if self.server_without_model not in (None, provider):
            return False
        named = [model.provider for model in self.all_named()]
        chosen = provider not in CLOUDS or provider in (*self.clouds, *named)
        return chosen and not self.lacks(provider)

    def lacks(self, provider: str) -> list[str]:
        """The variables that the provider needs and that are not set."""
        return [need for need in PROVIDERS[provider].needs if not any(map(self._is_set, need.split(" or ")))]

    def _is_set(self, variable: str) -> bool:
        return bool(getattr(self, _FIELDS[variable]))


_FIELDS = {field.validation_alias: name for name, field in ModelSettings.model_fields.items()}
