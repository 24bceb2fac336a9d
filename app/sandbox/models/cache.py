"""The providers' prompt caches."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from app.sandbox.models.request import BilledTokens, ModelRequest


@dataclass(frozen=True)
class CacheRules:
    minimum_tokens: int
    seconds: float
    bills_writes: bool
    lookback: int = 1  # How many block ends are tried for a hit, from each breakpoint backwards.


RULES = {
    "anthropic": CacheRules(512, 300, bills_writes=True, lookback=20),
    "openai": CacheRules(1024, 1800, bills_writes=True),
    "gemini": CacheRules(4096, 300, bills_writes=False),
}
HIGHER_MINIMUMS = {"claude-sonnet-5": 1024, "claude-haiku-4-5": 4096}


class PromptCache:
    def __init__(self) -> None:
        self._expiry: dict[int, float] = {}

    def usage(self, request: ModelRequest) -> BilledTokens:
        """Splits the input by what is readable at this moment."""
        total = request.tokens_through(len(request.blocks))
        if request.rules not in RULES:
            return BilledTokens(total)
        read = max(self._hits(request).values(), default=0)
        marked = max(_entries(request, request.breakpoints).values(), default=0)
        written = marked - read if RULES[request.rules].bills_writes else 0
        return BilledTokens(total - read - written, written, read)

    def store(self, request: ModelRequest) -> None:
        """Writes an entry at each breakpoint, and renews those that were read."""
        if request.rules in RULES:
            for key in self._hits(request) | _entries(request, request.breakpoints):
                self._expiry[key] = time.monotonic() + RULES[request.rules].seconds

    def _hits(self, request: ModelRequest) -> dict[int, int]:
        lookback = RULES[request.rules].lookback
        now = time.monotonic()
        ends = {end - back for end in request.breakpoints for back in range(min(lookback, end + 1))}
        return {key: tokens for key, tokens in _entries(request, ends).items() if self._expiry.get(key, 0) > now}


def _entries(request: ModelRequest, ends: Iterable[int]) -> dict[int, int]:
    """The size in tokens, by key, of each prefix of that many blocks that is long enough to be cached."""
    minimum = HIGHER_MINIMUMS.get(request.model, RULES[request.rules].minimum_tokens)
    setup = (request.model, request.schema_text, request.effort, request.system, *request.images)
    sizes = {hash((*setup, *request.blocks[:end])): request.tokens_through(end) for end in ends}
    return {key: tokens for key, tokens in sizes.items() if tokens >= minimum}
