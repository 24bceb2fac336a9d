"""Tokens and what they cost."""

import math
from dataclasses import dataclass
from typing import Any

from app.llm.catalog import HOSTED_VENDORS, PROVIDERS, Model

PRICE_FORMAT = "write each price as provider:model=INPUT/OUTPUT, in US dollars for a million tokens, such as 3/15"
CACHE_WRITE_SURCHARGE = 1.25
LOWEST_PRICE = 0.01  # Under this, it was copied from a list of prices for one token or a thousand.


@dataclass(frozen=True)
class TokenUsage:
    """The tokens of one call. `input_tokens` includes those read from the cache and written to it."""

    input_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Rates:
    """An operator's own price for a model, in USD for a million tokens."""

    input: float
    output: float
    cached: float

    @classmethod
    def parse(cls, text: str) -> "Rates":
        """Reads INPUT/OUTPUT or INPUT/OUTPUT/CACHED."""
        try:
            rates = [float(part.strip().removeprefix("$")) for part in text.split("/")]
        except ValueError:
            raise ValueError(PRICE_FORMAT) from None
        if len(rates) not in (2, 3) or not all(0 <= rate < math.inf for rate in rates):
            raise ValueError(PRICE_FORMAT)
        if 0 < rates[0] < LOWEST_PRICE:
            raise ValueError("give each price for a million tokens, not for one or a thousand: 3/15, not 0.003/0.015")
        return cls(rates[0], rates[1], cached=rates[2] if len(rates) == 3 else rates[0])

    def price(self, usage: TokenUsage) -> float:
        fresh = usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens
        written = usage.cache_write_tokens * CACHE_WRITE_SURCHARGE
        read = (fresh + written) * self.input + usage.cached_tokens * self.cached
        return (read + usage.output_tokens * self.output) / 1_000_000


def count_tokens(text: str) -> int:
    """An estimate: four ASCII characters make a token, and so does one CJK character."""
    extra_bytes = len(text.encode()) - len(text)
    return (2 * len(text) + 3 * extra_bytes + 7) // 8


def price(model: Model, usage: TokenUsage, gateway_url: str | None = None) -> float:
    """USD at list prices. So that budgets hold, an unlisted model costs as much as the dearest that it could be."""
    listed = list_price(model, usage, gateway_url)
    if listed is not None:
        return listed
    vendors = [model.vendor] if model.vendor in HOSTED_VENDORS else HOSTED_VENDORS
    return max(list_price(Model.default(vendor, "top"), usage) or 0 for vendor in vendors)


def list_price(model: Model, usage: TokenUsage, gateway_url: str | None = None) -> float | None:
    """USD by the provider's own list, or None if it lacks the model. A gateway with no list charges the maker's."""
    if model.provider == "local":
        return 0.0
    if model.provider != "gateway":
        return _listed(model.name, usage, provider_id=PROVIDERS[model.provider].price_list)
    own = _listed(model.name, usage, provider_api_url=gateway_url)
    return _listed(model.name.rpartition("/")[2], usage) if own is None else own


def _listed(name: str, usage: TokenUsage, **price_list: Any) -> float | None:
    """A listed price of nothing counts as none, as hosts charge for models that their makers give away."""
    import genai_prices

    tokens = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        cache_read_tokens=usage.cached_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        output_tokens=usage.output_tokens,
    )
    try:
        listed = genai_prices.calc_price(tokens, name, **price_list)
    except LookupError:
        return None
    if not (listed.model_price.input_mtok or name.endswith(":free")):
        return None
    return float(listed.total_price)
