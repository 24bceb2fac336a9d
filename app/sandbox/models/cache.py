"""The providers' prompt caches."""

import time
from dataclasses import dataclass

from app.sandbox.models.request import ModelRequest, Usage


@dataclass(frozen=True)
class Rules:
    minimum_tokens: int
    seconds: float
    bills_writes: bool


RULES = {
    "anthropic": Rules(512, 300, bills_writes=True),
    "openai": Rules(1024, 1800, bills_writes=True),
    "gemini": Rules(4096, 300, bills_writes=False),
}
HIGHER_MINIMUMS = {"claude-sonnet-5": 1024, "claude-haiku-4-5": 4096}


class PromptCache:
    def __init__(self) -> None:
        self._expiry: dict[int, float] = {}

    def usage(self, request: ModelRequest) -> Usage:
        """Splits the input by what is readable at this moment."""
        entries, now = _entries(request), time.monotonic()
        read = max((tokens for key, tokens in entries.items() if self._expiry.get(key, 0) > now), default=0)
        written = max(entries.values()) - read if entries and RULES[request.provider].bills_writes else 0
        return Usage(request.tokens_through(len(request.blocks)) - read - written, written, read)

    def store(self, request: ModelRequest) -> None:
        for key in _entries(request):
            self._expiry[key] = time.monotonic() + RULES[request.provider].seconds


def _entries(request: ModelRequest) -> dict[int, int]:
    """The size in tokens of each prefix that can be cached, by its key."""
    if request.provider not in RULES:
        return {}
    minimum = HIGHER_MINIMUMS.get(request.model, RULES[request.provider].minimum_tokens)
    setup = (request.model, request.schema_text, request.effort, request.system)
    sizes = {hash((*setup, *request.blocks[:end])): request.tokens_through(end) for end in request.breakpoints}
    return {key: tokens for key, tokens in sizes.items() if tokens >= minimum}
