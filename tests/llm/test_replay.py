"""A saved answer is replayed only from a model that the settings would still ask."""

import pytest

from app.llm import Model
from tests.support.plans import PATH, REFUNDS
from tests.support.shelf import Shelf

SONNET, OLDER, SOL = "anthropic:claude-sonnet-5-6", "anthropic:claude-sonnet-5-5", "openai:gpt-6.2-sol"


async def test_e14_a_repeated_command_asks_the_new_top_model_and_the_review_stays_free(stack, repo, models):
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.comment("/challenge")
    asked = len(models.requests)

    await stack.start(PLAN_PANEL_MODEL_TOP="anthropic:claude-fable-5-2")
    await pr.comment("/panel")
    assert (len(models.requests), pr.check.conclusion) == (asked, "success")
    await pr.comment("/challenge")
    await pr.comment("/challenge")
    assert [request.model for request in models.asked("challenger")] == ["claude-opus-5-6", "claude-fable-5-2"]


async def test_e14_in_a_terminal_too(cli):
    cli.write({"plan.md": REFUNDS})
    await cli("review", "plan.md")
    await cli("challenge", "plan.md")
    asked = len(cli.models.requests)
    changed = {"PLAN_PANEL_MODEL_TOP": "anthropic:claude-fable-5-2"}
    assert (await cli("review", "plan.md", env=changed)).status == 0
    await cli("challenge", "plan.md", env=changed)
    assert cli.models.roles_asked(since=asked) == ["challenger"]


@pytest.mark.parametrize(
    ("providers", "named", "pin", "answers"),
    [
        (["anthropic"], OLDER, {}, OLDER),
        (["anthropic"], OLDER, {"vendor": "anthropic"}, OLDER),
        (["openai"], "", {}, SOL),
        (["openai"], f"{SONNET},{SOL}", {}, SOL),
        (["local", "anthropic"], "local:qwen", {}, "local:qwen"),
    ],
)
async def test_e14_a_model_that_would_not_be_asked_is_not_replayed(providers, named, pin, answers, connect, question):
    shelf = Shelf()
    await connect(saved=shelf).ask(question(**pin))
    asker = connect(*providers, saved=shelf, PLAN_PANEL_MODEL_STANDARD=named)
    assert str((await asker.answer(question(**pin))).model) == answers
    assert [call.replayed for call in asker.calls] == [False]


async def test_a_fallbacks_answer_is_replayed_when_the_first_choice_is_back(connect, question, server):
    shelf = Shelf()
    server.down = {"anthropic"}
    await connect("anthropic", "openai", saved=shelf).ask(question())
    server.down = set()
    resumed = connect("anthropic", "openai", saved=shelf)
    assert (await resumed.answer(question())).model == Model.parse(SOL)
    assert [call.replayed for call in resumed.calls] == [True]


async def test_an_answer_saved_by_the_first_release_is_found(connect, question, server):
    text = r"{\"severity\": \"warning\", \"note\": null, \"confidence\": 1}"
    stored = f'{{"model":{{"provider":"anthropic","name":"claude-sonnet-5-6"}},"text":"{text}"}}'
    shelf = Shelf({"48a565b5b1c1b0183ceaaf2e697c8784c0e6e242019cd00ec39caf818c9ec981": stored})
    assert ((await connect(saved=shelf).ask(question())).severity, server.requests) == ("warning", [])
