"""Models that take fewer options, think at length, or wrap their answers."""

import json

import pytest

from app.llm import THINKING_TOKENS, InMemoryLimit, InvalidAnswer
from app.llm.validation import validate
from app.sandbox.models import Raw
from tests.support.plans import PATH, REFUNDS

NOTE = "It says </think>, then ```json {x} ```."
ANSWER = json.dumps({"severity": "warning", "note": NOTE, "confidence": 1})
DRAFT = json.dumps({"severity": "critical", "note": None, "confidence": 0})


@pytest.mark.parametrize(
    ("model", "refused"),
    [
        ("openai:gpt-5.2", {"cache"}),
        ("openai:gpt-4.1", {"cache", "effort"}),
        ("azure:gpt-6.2-sol", {"cache", "schema"}),
        ("anthropic:claude-haiku-4-5", {"effort"}),
        ("vertex-claude:claude-sonnet-5-6", {"schema"}),
        ("gemini:gemini-helium", {"effort", "schema"}),
        ("gateway:deepseek-chat", {"schema", "max_tokens"}),
    ],
)
async def test_i4_only_the_options_that_a_model_refuses_are_left_out_and_it_is_asked_once(
    model, refused, connect, question, server, good, google_sign_in
):
    provider, _, name = model.partition(":")
    server.unsupported = {name: refused}
    asker = connect(provider, PLAN_PANEL_MODEL_STANDARD=model)
    for task in ("One.", "Two."):
        assert (await asker.ask(question(task, cache=True))).model_dump() == good

    first, last = server.requests[0], server.requests[-1]
    assert (last.options, last.schema_title) == (first.options - refused, "Opinion")
    assert (len(server.requests), len(asker.calls)) == (len(refused) + 2, 2)
    assert asker.calls[0].left_out == sorted(refused)


@pytest.mark.parametrize(
    "text",
    [
        ANSWER,
        f"```json\n{ANSWER}\n```",
        f"```\r\n{ANSWER}\r\n```\r\nHope that helps {{you}}!",
        f"Here is my {{honest}} view:\n\n```JSON\n{ANSWER}\n```",
        f"\ufeff{ANSWER}\n",
        f"<think>\nPerhaps {DRAFT}?\n</think>\n\n{ANSWER}",
        f"Perhaps {DRAFT}?</think>```json\n{ANSWER}\n```",
    ],
)
def test_i4_the_answer_is_found_in_a_fence_or_after_thinking(text, question):
    assert validate(question(), text).note == NOTE


@pytest.mark.parametrize(
    "text", [f"<think>Perhaps {DRAFT}", f"<think>{DRAFT}</think>No.", f"```\n{DRAFT}\n```\nor\n```\n{DRAFT}\n```", "}{"]
)
def test_i4_a_draft_or_one_of_two_answers_is_not_taken(text, question):
    with pytest.raises(InvalidAnswer):
        validate(question(), text)


async def test_i4_a_wrapped_answer_needs_no_second_call(connect, question, server, script):
    script(Raw(f"<think>Hm.</think>\n```json\n{ANSWER}\n```"))
    assert (await connect("gateway").ask(question())).note == NOTE
    assert len(server.requests) == 1


@pytest.mark.parametrize("provider", ["anthropic", "openai", "gemini"])
async def test_a_model_that_thinks_at_length_answers_in_one_call(provider, connect, question, server):
    server.thinking_tokens = 25_000
    await connect(provider).ask(question(thinking_tokens=THINKING_TOKENS))
    assert len(server.requests) == 1


async def test_room_to_think_is_given_up_before_a_budget_refuses(connect, question, server):
    await connect(budget=InMemoryLimit(0.1, "one run")).ask(question(thinking_tokens=THINKING_TOKENS))
    assert [request.max_tokens for request in server.requests] == [8000]


async def test_room_to_think_is_given_up_for_a_model_with_a_low_limit(connect, question, server):
    server.most_output = 16_384
    await connect("openai").ask(question(thinking_tokens=THINKING_TOKENS))
    assert [request.max_tokens for request in server.requests] == [28_000, 8000]


@pytest.mark.parametrize(("pr_budget", "room"), [("15", 32_000), ("0.5", 12_000)])
async def test_a_review_has_room_to_think_and_a_small_budget_still_buys_one(idle_stack, pr_budget, room):
    await idle_stack.start(PLAN_PANEL_PR_BUDGET=pr_budget)
    pr = await idle_stack.repo().open_pr({PATH: REFUNDS})
    assert pr.check.conclusion == "success"
    assert [request.max_tokens for request in idle_stack.models.asked("judge")] == [room]
