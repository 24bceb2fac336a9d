"""Finds out whether a server silently cut a prompt to fit its context length.

The server's tokenizer is unknown, so its count is never held to an estimate. It is held to a floor that no
tokenizer goes under, and a local server, where a call is free, must also count a slightly longer prompt as longer.
"""

import random
import re
from dataclasses import replace

from app.llm.errors import PromptCut, ProviderError
from app.llm.models import Models
from app.llm.prices import TokenUsage, count_tokens
from app.llm.providers.exchange import ProviderRequest, Reply

ALWAYS_FITS = 1_000  # tokens: half of the shortest context length that servers default to
# A word takes a token at least, and so do four characters of Japanese, Chinese or Thai, which have no spaces.
WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]{1,4}|[^\W_]+")
FLOOR_MARGIN = 0.8
PADDING = " one" * 32
PADDING_TOKENS = range(8, 97)


def needs_recount(request: ProviderRequest) -> bool:
    """Whether only a second call can show that the whole prompt was read."""
    return request.model.provider == "local" and request.input_tokens() > ALWAYS_FITS


def far_too_few(request: ProviderRequest, usage: TokenUsage) -> bool:
    """Whether the server counted fewer tokens than any tokenizer would. One that reports no usage passes."""
    if not usage.input_tokens or request.input_tokens() <= ALWAYS_FITS:
        return False
    text = "\n".join((request.system, request.prefix, *request.evidence, request.task))
    reported = max(_totals(usage))
    if reported >= FLOOR_MARGIN * count_tokens(text):  # the usual case, which needs no count of words
        return False
    return reported < FLOOR_MARGIN * sum(1 for _ in WORD.finditer(text))


async def require_whole_prompt(models: Models, request: ProviderRequest, usage: TokenUsage) -> None:
    """Raises PromptCut unless the finished call with this usage read all of its prompt, as far as can be told."""
    if usage.input_tokens and needs_recount(request):
        whole = await _counts_all(models, request, usage) or await _counts_all_uncached(models, request)
    else:
        whole = not far_too_few(request, usage)
    if not whole:
        raise PromptCut(usage.input_tokens, request.input_tokens())


async def _counts_all(models: Models, request: ProviderRequest, usage: TokenUsage) -> bool:
    """Sends the prompt again with a few more words. A server that is already cutting it counts none of them."""
    if far_too_few(request, usage):
        return False
    padded = await _count(models, _padded(request))
    # A server that refuses what is too long does not cut it.
    return padded is None or _grew_by_padding(usage, padded)


async def _counts_all_uncached(models: Models, request: ProviderRequest) -> bool:
    """The same test, for a server that leaves cached tokens out of its count and does not say so."""
    plain = await _count(models, _uncached(request))
    if plain is None or far_too_few(request, plain):
        return False
    padded = await _count(models, _uncached(_padded(request)))
    return padded is not None and _grew_by_padding(plain, padded)


async def _count(models: Models, request: ProviderRequest) -> TokenUsage | None:
    """What the server reports for the prompt, or None if it refuses it."""
    reply = Reply()
    try:
        await models.send(replace(request, max_tokens=1), reply)
    except ProviderError as error:
        if error.kind in ("rejected", "limit"):
            return None
        raise
    return reply.usage


def _padded(request: ProviderRequest) -> ProviderRequest:
    # The first block is the first to be dropped, and padding its end leaves the server's cache of it usable.
    return replace(request, prefix=request.prefix + PADDING)


def _uncached(request: ProviderRequest) -> ProviderRequest:
    """The prompt behind a random opening, which always takes as many tokens."""
    opening = " ".join(random.choices(("one", "two", "six", "ten"), k=12))
    return replace(request, system=f"{opening}\n\n{request.system}")


def _grew_by_padding(plain: TokenUsage, padded: TokenUsage) -> bool:
    return any(after - before in PADDING_TOKENS for before in _totals(plain) for after in _totals(padded))


def _totals(usage: TokenUsage) -> tuple[int, int]:
    """The prompt's size if the cached tokens are part of the server's count, and if they are reported apart."""
    return usage.input_tokens, usage.input_tokens + usage.cached_tokens
