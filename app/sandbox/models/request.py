"""A request as the stand-in understood it, and its bill."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

Json = dict[str, Any]

BYTES_PER_TOKEN = 4
TOKENS_PER_IMAGE = 1_500


def count_tokens(text: str) -> int:
    return -(-len(text.encode()) // BYTES_PER_TOKEN)


@dataclass
class BilledTokens:
    """The tokens of one call. Each is counted in exactly one field."""

    uncached: int = 0
    cache_write: int = 0
    cache_read: int = 0
    output: int = 0

    @property
    def input(self) -> int:
        return self.uncached + self.cache_write + self.cache_read


@dataclass(frozen=True)
class SentImage:
    media_type: str
    data: bytes = field(repr=False)


@dataclass(eq=False)
class ModelRequest:
    provider: str
    model: str
    system: str = field(repr=False)
    blocks: list[str] = field(repr=False)
    schema: Json = field(repr=False)
    max_tokens: int | None
    effort: str | None
    streamed: bool
    breakpoints: list[int] = field(default_factory=list)  # Each is a number of leading blocks to cache.
    images: list[SentImage] = field(default_factory=list)  # They count as standing before the blocks.
    options: set[str] = field(default_factory=set)  # Which of "schema", "effort", "cache" and "max_tokens" it used.
    rules: str = ""  # The vendor whose limits and cache apply.
    price_list: str | None = None
    thinking_tokens: int = 0
    usage: BilledTokens = field(default_factory=BilledTokens)
    completed: bool = False

    @property
    def prefix(self) -> str:
        return "\n\n".join(self.blocks[:-1])

    @property
    def task(self) -> str:
        return self.blocks[-1]

    @property
    def text(self) -> str:
        return "\n\n".join([self.system, *self.blocks])

    @property
    def schema_title(self) -> str:
        return str(self.schema.get("title", ""))

    @cached_property
    def schema_text(self) -> str:
        return json.dumps(self.schema)

    def tokens_through(self, blocks: int) -> int:
        text = sum(map(count_tokens, [self.schema_text, self.system, *self.blocks[:blocks]]))
        return text + TOKENS_PER_IMAGE * len(self.images)

    def tokens_kept(self, context_length: int) -> int:
        """What Ollama would read: it drops whole blocks from the front, then cuts the last one to fit."""
        tokens = self.tokens_through(len(self.blocks))
        for block in self.blocks[:-1]:
            if tokens > context_length:
                tokens -= count_tokens(block)
        return min(tokens, context_length)

    @property
    def usd(self) -> float:
        return self._price(self.usage)

    @property
    def input_usd(self) -> float:
        return self._price(BilledTokens(self.usage.uncached, self.usage.cache_write, self.usage.cache_read))

    @property
    def uncached_input_usd(self) -> float:
        """What the input would have cost with no cache."""
        return self._price(BilledTokens(self.usage.input))

    def _price(self, usage: BilledTokens) -> float:
        if self.price_list is None or not usage.input:
            return 0.0
        import genai_prices

        tokens = genai_prices.Usage(
            input_tokens=usage.input,
            cache_write_tokens=usage.cache_write,
            cache_read_tokens=usage.cache_read,
            output_tokens=usage.output,
        )
        return float(genai_prices.calc_price(tokens, self.model, provider_id=self.price_list).total_price)
