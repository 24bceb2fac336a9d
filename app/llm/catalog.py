"""The providers, the tiers, and the model that serves each by default.

A provider is a route to models, and a vendor is who made them: Claude on Bedrock is no second opinion on Claude.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Tier = Literal["small", "standard", "top"]
Route = Literal["direct", "cloud", "server"]

CLAUDE: dict[Tier, str] = {"small": "claude-haiku-5-5", "standard": "claude-sonnet-5-6", "top": "claude-opus-5-6"}
GPT: dict[Tier, str] = {"small": "gpt-6-luna", "standard": "gpt-6.2-sol", "top": "gpt-6.3-astra"}
GEMINI: dict[Tier, str] = {"small": "gemini-3.5-flash-lite", "standard": "gemini-helium", "top": "gemini-4-carbon"}
# Top models are closed to some accounts: for their data retention, a free tier, or want of verification.
NEXT_BEST = {CLAUDE["top"]: "claude-opus-5-5", GPT["top"]: GPT["standard"], GEMINI["top"]: GEMINI["standard"]}
FAMILIES = {"anthropic": r"claude|opus|sonnet|haiku", "openai": r"gpt|\bo\d\b", "gemini": r"gemini"}
MODEL_FORMAT = "provider:model, such as anthropic:claude-sonnet-5-6, bedrock:ID_OR_ARN or gateway:NAME"
AGENT = "agent"  # The user's coding agent. It answers like a provider, but no setting can name it.
AWS_CREDENTIALS = "the AWS credentials or AWS_BEARER_TOKEN_BEDROCK"
VERTEX_ROLE = "them the role roles/aiplatform.user in the project"
GOOGLE_CREDENTIALS = "Google's Application Default Credentials"


@dataclass(frozen=True)
class Provider:
    """One way to reach models. A direct one is on once it has its key; the operator must choose any other."""

    route: Route
    connect: str  # The function in app.llm.providers that makes its client.
    needs: tuple[str, ...]  # Variables that must be set. "A or B" takes either.
    address: str  # The variable that says where it is.
    vendor: str | None = None
    price_list: str | None = None  # Its id in genai-prices.
    defaults: Mapping[Tier, str] = field(default_factory=dict)
    name_prefix: str = ""
    sign_in: str = ""  # Where its SDK finds credentials, if not in the last of `needs`.
    permission: str = (
        "them that permission in the provider's console"  # What to grant credentials that may not call it.
    )

    @property
    def credentials(self) -> str:
        return self.sign_in or self.needs[-1]


# In order of preference.
PROVIDERS = {
    "anthropic": Provider(
        "direct", "anthropic:direct", ("ANTHROPIC_API_KEY",), "ANTHROPIC_BASE_URL", "anthropic", "anthropic", CLAUDE
    ),
    "openai": Provider("direct", "openai:direct", ("OPENAI_API_KEY",), "OPENAI_BASE_URL", "openai", "openai", GPT),
    "gemini": Provider(
        "direct", "gemini:direct", ("GEMINI_API_KEY",), "GOOGLE_GEMINI_BASE_URL", "gemini", "google", GEMINI
    ),
    "local": Provider("server", "chat:local", ("PLAN_PANEL_LOCAL_URL",), "PLAN_PANEL_LOCAL_URL", vendor="local"),
    "gateway": Provider(
        "server", "chat:gateway", ("PLAN_PANEL_GATEWAY_URL", "PLAN_PANEL_GATEWAY_KEY"), "PLAN_PANEL_GATEWAY_URL"
    ),
    "bedrock": Provider(
        "cloud",
        "bedrock:connect",
        needs=(),
        address="AWS_REGION or ANTHROPIC_BEDROCK_BASE_URL",
        vendor="anthropic",
        price_list="aws",
        defaults=CLAUDE,
        name_prefix="global.anthropic.",
        sign_in=AWS_CREDENTIALS,
        permission="them bedrock:InvokeModelWithResponseStream on the inference profile and on its models",
    ),
    "bedrock-mantle": Provider(
        "cloud",
        "bedrock:mantle",
        needs=(),
        address="AWS_REGION or ANTHROPIC_BEDROCK_MANTLE_BASE_URL",
        vendor="anthropic",
        price_list="aws",
        defaults=CLAUDE,
        name_prefix="anthropic.",
        sign_in=AWS_CREDENTIALS,
    ),
    "vertex-claude": Provider(
        "cloud",
        "anthropic:vertex",
        needs=("ANTHROPIC_VERTEX_PROJECT_ID or GOOGLE_CLOUD_PROJECT", "CLOUD_ML_REGION"),
        address="CLOUD_ML_REGION or ANTHROPIC_VERTEX_BASE_URL",
        vendor="anthropic",
        price_list="google",
        defaults=CLAUDE,
        sign_in=GOOGLE_CREDENTIALS,
        permission=VERTEX_ROLE,
    ),
    "vertex-gemini": Provider(
        "cloud",
        "gemini:vertex",
        needs=("GOOGLE_CLOUD_PROJECT",),
        address="GOOGLE_CLOUD_LOCATION or GOOGLE_VERTEX_BASE_URL",
        vendor="gemini",
        price_list="google",
        defaults=GEMINI,
        sign_in=GOOGLE_CREDENTIALS,
        permission=VERTEX_ROLE,
    ),
    "foundry": Provider(
        "cloud",
        "anthropic:foundry",
        needs=("ANTHROPIC_FOUNDRY_RESOURCE or ANTHROPIC_FOUNDRY_BASE_URL", "ANTHROPIC_FOUNDRY_API_KEY"),
        address="ANTHROPIC_FOUNDRY_RESOURCE or ANTHROPIC_FOUNDRY_BASE_URL",
        vendor="anthropic",
        price_list="azure",
        defaults=CLAUDE,
    ),
    "azure": Provider(
        "cloud",
        "azure:connect",
        needs=("AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY or AZURE_OPENAI_AD_TOKEN"),
        address="AZURE_OPENAI_ENDPOINT and OPENAI_API_VERSION",
        vendor="openai",
        price_list="azure",
        defaults=GPT,
    ),
}
# Each vendor's own API goes by the vendor's name.
HOSTED_VENDORS = tuple(name for name, provider in PROVIDERS.items() if provider.route == "direct")
CLOUDS = tuple(name for name, provider in PROVIDERS.items() if provider.route == "cloud")
_KEYS = [PROVIDERS[vendor].credentials for vendor in HOSTED_VENDORS]
ANY_KEY = f"{', '.join(_KEYS[:-1])} or {_KEYS[-1]}"


def tier_variable(tier: Tier) -> str:
    return f"PLAN_PANEL_MODEL_{tier.upper()}"


def provider_named(name: str) -> str:
    provider = name.strip().lower()
    provider = "gemini" if provider == "google" else provider
    if provider not in PROVIDERS:
        raise ValueError(f"the provider must be one of {', '.join(PROVIDERS)}, written as {MODEL_FORMAT}")
    return provider


@dataclass(frozen=True)
class Model:
    """One provider's model, such as `anthropic:claude-sonnet-5-6`."""

    provider: str
    name: str

    def __post_init__(self) -> None:
        if self.provider != AGENT:
            object.__setattr__(self, "provider", provider_named(self.provider))

    def __str__(self) -> str:
        return f"{self.provider}:{self.name}"

    @classmethod
    def parse(cls, text: str) -> "Model":
        provider, _, name = text.partition(":")
        if len(name.split()) != 1:
            raise ValueError(f"write each model as {MODEL_FORMAT}")
        return cls(provider, name.strip())

    @classmethod
    def default(cls, provider: str, tier: Tier) -> "Model":
        return cls(provider, PROVIDERS[provider].name_prefix + PROVIDERS[provider].defaults[tier])

    @property
    def vendor(self) -> str:
        """Who made it. Behind a gateway only the name can tell, and an unknown one counts as the gateway's own."""
        if self.provider == AGENT:
            return AGENT
        by_name = (vendor for vendor, family in FAMILIES.items() if re.search(family, self.name, re.IGNORECASE))
        return PROVIDERS[self.provider].vendor or next(by_name, self.provider)

    @property
    def keeps_to_a_region(self) -> bool:
        """Whether it is on Bedrock and not a global profile. Elsewhere, the region is not part of a model's name."""
        return self.provider == "bedrock" and not self.name.rpartition("/")[2].startswith("global.")

    @property
    def next_best(self) -> "Model | None":
        """What serves in place of a default top model that is closed to the account."""
        provider = PROVIDERS[self.provider]
        if not provider.defaults or self != Model.default(self.provider, "top"):
            return None
        return Model(self.provider, provider.name_prefix + NEXT_BEST[provider.defaults["top"]])
