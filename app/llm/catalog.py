"""The providers, the tiers, and the model that serves each by default."""

from dataclasses import dataclass
from typing import Literal

Tier = Literal["small", "standard", "top"]

# The variable that turns each provider on, in order of preference.
PROVIDER_VARIABLES = {
    "anthropic": "ANTHROPIC_API_KEY",
    "openai": "OPENAI_API_KEY",
    "gemini": "GEMINI_API_KEY",
    "local": "PLAN_PANEL_LOCAL_URL",
}
HOSTED_VENDORS = tuple(provider for provider in PROVIDER_VARIABLES if provider != "local")
_KEYS = [PROVIDER_VARIABLES[vendor] for vendor in HOSTED_VENDORS]
ANY_KEY = f"{', '.join(_KEYS[:-1])} or {_KEYS[-1]}"

DEFAULT_MODELS: dict[str, dict[Tier, str]] = {
    "anthropic": {"small": "claude-haiku-5-5", "standard": "claude-sonnet-5-6", "top": "claude-opus-5-6"},
    "openai": {"small": "gpt-6-luna", "standard": "gpt-6.2-sol", "top": "gpt-6.3-astra"},
    "gemini": {"small": "gemini-3.5-flash-lite", "standard": "gemini-helium", "top": "gemini-4-carbon"},
}


def tier_variable(tier: Tier) -> str:
    return f"PLAN_PANEL_MODEL_{tier.upper()}"


def provider_named(name: str) -> str:
    provider = name.strip().lower()
    provider = "gemini" if provider == "google" else provider
    if provider not in PROVIDER_VARIABLES:
        raise ValueError(f"the provider must be one of {', '.join(PROVIDER_VARIABLES)}")
    return provider


@dataclass(frozen=True)
class Model:
    """One provider's model, such as `anthropic:claude-sonnet-5-6`."""

    provider: str
    name: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "provider", provider_named(self.provider))

    def __str__(self) -> str:
        return f"{self.provider}:{self.name}"

    @classmethod
    def parse(cls, text: str) -> "Model":
        provider, _, name = text.partition(":")
        if len(name.split()) != 1:
            raise ValueError("write each model as provider:model, such as anthropic:claude-sonnet-5-6")
        return cls(provider, name.strip())
