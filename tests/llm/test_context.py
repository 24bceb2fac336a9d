"""A server that silently cuts a prompt to fit its context length."""

import asyncio
import json

import pytest

from app.llm import NoAnswer
from app.sandbox.models import Failure, Raw, chat
from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.script import blocker
from tests.support.shelf import Shelf
from tests.support.stack import until

LARGE_PLAN = REFUNDS + "".join(f"\nStep {n} moves one more merchant to the new ledger.\n" for n in range(1900))
TEXTS = {
    "english": "Refunds are retried until they succeed. " * 650,
    "russian": "Возвраты повторяются до успешного завершения операции. " * 400,
    "chinese": "退款请求会一直重试直到处理成功为止。" * 600,
    "table": f"| key{' ' * 70}| value{' ' * 70}|\n|{'-' * 74}|{'-' * 76}|\n" * 100,
}


@pytest.fixture
def reports(monkeypatch):
    def set_usage(usage_of):
        monkeypatch.setattr(chat, "_usage", usage_of)

    return set_usage


async def test_e21_a_cut_plan_is_not_reviewed_until_the_context_is_raised(idle_stack, reports):
    stack, models = idle_stack, idle_stack.models
    await stack.start(["local"])
    reports(lambda request: {"prompt_tokens": min(request.usage.input, 4096)})
    pr = await stack.repo().open_pr({PATH: LARGE_PLAN})
    assert (pr.check.conclusion, "NOT REVIEWED" in pr.check.title) == ("action_required", True)
    assert all(words in pr.check.summary for words in ("4,096 tokens", "context length", "OLLAMA_CONTEXT_LENGTH"))

    reports(lambda request: {"prompt_tokens": request.usage.input})
    models.finds(blocker(FLAW))
    await pr.comment("/panel")
    assert pr.check.conclusion == "failure"


async def test_e21_in_a_terminal_too(cli):
    cli.write({"plan.md": LARGE_PLAN})
    cli.models.server.context_length = 16_384
    result = await cli("review", "plan.md", "--json", env=cli.models.server.env("local"))
    assert result.json["verdict"] == "NOT REVIEWED"
    assert "context length" in result.out


@pytest.mark.parametrize("share", [0.1, 0.6, 0.99])
@pytest.mark.parametrize("text", TEXTS)
async def test_e21_any_cut_in_any_script_is_caught_and_not_saved(text, share, connect, question, server, reports):
    asked, shelf = question(prefix=TEXTS[text]), Shelf()
    await connect("local").ask(asked)
    context_length = int(server.requests[0].usage.input * share)
    reports(lambda request: {"prompt_tokens": context_length})
    asker = connect("local", saved=shelf)
    with pytest.raises(NoAnswer, match=rf"\({context_length:,} tokens\).*context length"):
        await asker.ask(asked)
    assert (shelf, [(call.outcome, call.answer) for call in asker.calls]) == ({}, [("limit", "")])


@pytest.mark.parametrize("prefix", ["The plan. " * 100, "The plan."])
async def test_e21_a_short_block_that_is_dropped_whole_is_caught(prefix, connect, question, server):
    asked = question(TEXTS["english"], prefix)
    await connect("local").ask(asked)
    server.context_length = server.requests[0].usage.input - 1
    with pytest.raises(NoAnswer, match="context length"):
        await connect("local").ask(asked)


async def test_e21_a_cut_is_named_on_any_provider_though_the_answer_is_nonsense(provider, connect, question, server):
    server.responder, server.context_length = lambda request: Raw("Which plan?"), 2048
    with pytest.raises(NoAnswer, match="context length"):
        await connect(provider).ask(question(prefix=TEXTS["english"]))
    assert not any("not accepted" in request.task for request in server.requests)


async def test_e21_cached_tokens_do_not_hide_a_cut(connect, question, reports):
    reports(lambda request: {"prompt_tokens": 4096, "prompt_tokens_details": {"cached_tokens": 4000}})
    with pytest.raises(NoAnswer, match="context length"):
        await connect("local").ask(question(prefix=TEXTS["english"]))


async def test_e21_a_fallback_with_room_answers_instead(connect, question, reports):
    reports(lambda request: {"prompt_tokens": 4096 if request.model == "small" else request.usage.input})
    asker = connect("local", PLAN_PANEL_MODEL_STANDARD="local:small,local:roomy")
    assert (await asker.answer(question(prefix=TEXTS["english"]))).model.name == "roomy"


async def test_e21_an_answer_is_not_saved_before_it_is_checked(connect, question, server, good):
    server.responder = lambda request: good if len(server.requests) == 1 else asyncio.Event().wait()
    shelf = Shelf()
    asking = asyncio.create_task(connect("local", saved=shelf).ask(question(prefix=TEXTS["english"])))
    await until(lambda: len(server.requests) == 2 or asking.done())
    asking.cancel()
    await asyncio.wait([asking])
    assert shelf == {}


async def test_e21_a_long_local_answer_that_was_never_checked_is_not_replayed(connect, question, server):
    asked, shelf = question(prefix=TEXTS["english"]), Shelf()
    await connect("local", saved=shelf).ask(asked)
    server.context_length = 4096
    await connect("local", saved=shelf).ask(asked)

    [(key, stored)] = shelf.items()
    shelf[key] = json.dumps({field: json.loads(stored)[field] for field in ("model", "text")})
    with pytest.raises(NoAnswer, match="context length"):
        await connect("local", saved=shelf).ask(asked)


HONEST = {
    "no usage": lambda tokens: None,
    "zeros": lambda tokens: {"prompt_tokens": 0},
    "a thrifty tokenizer": lambda tokens: {"prompt_tokens": int(tokens * 0.55)},
    "a wasteful tokenizer": lambda tokens: {"prompt_tokens": tokens * 2},
    "cached within": lambda tokens: {"prompt_tokens": tokens, "prompt_tokens_details": {"cached_tokens": 3000}},
    "most cached apart": lambda tokens: {"prompt_tokens": 9, "prompt_tokens_details": {"cached_tokens": tokens - 9}},
    "some cached apart": lambda tokens: {"prompt_tokens": 4000, "cache_read_input_tokens": tokens - 4000},
    "all cached apart": lambda tokens: {"prompt_tokens": 0, "prompt_cache_hit_tokens": tokens},
}


@pytest.mark.parametrize("style", HONEST)
async def test_an_honest_server_raises_no_alarm(style, connect, question, reports):
    reports(lambda request: HONEST[style](request.usage.input))
    asker, texts = connect("local"), TEXTS.values()
    assert [(await asker.ask(question(prefix=text))).severity for text in texts] == ["critical"] * len(texts)


async def test_a_server_that_leaves_cached_tokens_unmentioned_raises_no_alarm(connect, question, server, reports):
    def uncached_only(request):
        seen = any(earlier.system == request.system for earlier in server.requests[:-1])
        return {"prompt_tokens": request.usage.input - (request.tokens_through(1) if seen else 0)}

    reports(uncached_only)
    asker = connect("local")
    for role in ("Be the architect.", "Be the tester."):
        await asker.ask(question(role, TEXTS["english"]))
    assert [call.outcome for call in asker.calls] == ["ok", "ok"]


async def test_a_prompt_that_just_fits_raises_no_alarm_on_a_server_that_refuses_more(connect, question, script, good):
    script(good, Failure(400))
    assert (await connect("local").ask(question(prefix=TEXTS["english"]))).severity == "critical"
