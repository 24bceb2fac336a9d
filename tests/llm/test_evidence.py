"""A search over several turns adds one block of evidence a turn, and pays in full for each only once."""

from itertools import pairwise

import pytest

from app.privacy import Filtered
from app.sandbox.models.request import count_tokens

PLAN = "Refunds are retried until they succeed. " * 650
BLOCKS = tuple(Filtered(f"def refund_{n}(payment): ...\n" * 200) for n in range(30))


@pytest.fixture
def turn(question):
    def build(blocks, cached=None, cache=True):
        cached = blocks if cached is None else cached
        return question(f"Turn {blocks}.", PLAN, cache=cache, evidence=BLOCKS[:blocks], cached_evidence=cached)

    return build


@pytest.mark.parametrize("provider", ["anthropic", "openai", "gemini"])
async def test_each_turn_reads_all_earlier_turns_from_the_cache(provider, connect, turn, server):
    asker = connect(provider)
    for blocks in range(7):
        await asker.ask(turn(blocks))

    for earlier, later in pairwise(server.requests):
        assert later.usage.cache_read == earlier.usage.input - count_tokens(earlier.task)
        assert later.usage.cache_write == (0 if provider == "gemini" else count_tokens(later.blocks[-2]))
    assert asker.cost_usd == pytest.approx(sum(request.usd for request in server.requests))


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
async def test_the_last_turn_reads_the_cache_and_writes_nothing(provider, connect, turn, server):
    asker = connect(provider)
    await asker.ask(turn(3))
    await asker.ask(turn(4, cached=3))
    first, last = server.requests
    assert (last.usage.cache_read, last.usage.cache_write) == (first.usage.cache_write, 0)


@pytest.mark.parametrize(
    ("provider", "added", "found"),
    [("anthropic", 2, True), ("anthropic", 25, False), ("openai", 2, False), ("gemini", 25, True)],
)
async def test_an_unmarked_entry_is_found_as_far_back_as_the_provider_looks(
    provider, added, found, connect, turn, server
):
    asker = connect(provider)
    await asker.ask(turn(1))
    await asker.ask(turn(1 + added))
    later = server.requests[1]
    assert later.usage.cache_read == later.tokens_through(2 if found else 1)


@pytest.mark.parametrize("provider", ["anthropic", "openai", "gemini"])
async def test_a_changed_block_ends_what_can_be_read(provider, connect, question, turn, server):
    asker = connect(provider)
    await asker.ask(turn(2))
    await asker.ask(question(prefix=PLAN, cache=True, evidence=(BLOCKS[5], BLOCKS[1]), cached_evidence=2))
    assert server.requests[1].usage.cache_read == server.requests[1].tokens_through(1)


def test_more_blocks_cannot_be_cached_than_there_are(turn):
    with pytest.raises(ValueError, match="cached_evidence"):
        turn(1, cached=2)
