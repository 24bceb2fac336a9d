"""Tokens and what they cost."""

from dataclasses import dataclass

from app.llm.catalog import DEFAULT_MODELS, Model


@dataclass(frozen=True)
class TokenUsage:
    """The tokens of one call. `input_tokens` includes those read from the cache and written to it."""

    input_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0


def count_tokens(text: str) -> int:
    """An estimate: four ASCII characters make a token, and so does one CJK character."""
    extra_bytes = len(text.encode()) - len(text)
    return (2 * len(text) + 3 * extra_bytes + 7) // 8


def price(model: Model, usage: TokenUsage) -> float:
    """USD at list prices. An unlisted model costs as much as its vendor's top one, so that budgets hold."""
    if model.provider == "local":
        return 0.0
    try:
        return _list_price(model.provider, model.name, usage)
    except LookupError:
        return _list_price(model.provider, DEFAULT_MODELS[model.provider]["top"], usage)


def _list_price(provider: str, name: str, usage: TokenUsage) -> float:
    import genai_prices

    tokens = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        cache_read_tokens=usage.cached_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        output_tokens=usage.output_tokens,
    )
    provider_id = "google" if provider == "gemini" else provider
    return float(genai_prices.calc_price(tokens, name, provider_id=provider_id).total_price)
