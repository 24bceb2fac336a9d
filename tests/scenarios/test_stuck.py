"""/stuck, from the command to the decision record."""

import pytest

from app.sandbox.models import Failure
from tests.support.quorum import WAYS, ideas, script_quorum, statement, synthesis
from tests.support.script import section
from tests.support.stack import until

VENDORS = ("anthropic", "openai", "gemini")
CONFIG = ".github/plan-panel.yml"


@pytest.fixture
async def stack(idle_stack):
    script_quorum(idle_stack.models)
    await idle_stack.start(VENDORS)
    return idle_stack


async def struggling(stack, config=""):
    pr = await stack.repo(files={CONFIG: config} if config else None).open_pr({"refund.py": "wait = 1\n"})
    await pr.push({"refund.py": "wait = 5\n"}, "Wait longer")
    await pr.ci("tests", "failure", "AssertionError: paid twice")
    return pr


def down(models, *vendors):
    models.answers("pathfinder", lambda request: Failure(503) if request.provider in vendors else ideas(*WAYS))


async def test_three_vendors_offer_three_ways_and_the_choice_is_recorded(stack, models):
    stack.github.permissions["contents"] = "write"
    pr = await struggling(stack)
    await pr.comment("I also tried a lock.")
    await pr.comment("/stuck refunds keep doubling")

    told = models.asked("diagnostician")[0].text
    assert all(fact in told for fact in ("Wait longer", "wait = 5", "paid twice", "tried a lock", "keep doubling"))
    assert sorted(request.provider for request in models.asked("pathfinder")) == sorted(VENDORS)
    [result], board = pr.marked("result."), pr.board("D1")
    assert f"commit {pr.head_sha[:7]}" in result.body and "3 vendors" in result.body
    assert "### D1 · No refund is paid twice: how do we get there?" in board.body
    assert board.body.count("- [ ]") == 3 and "Recommended: B" in board.body
    assert pr.check.conclusion == "success"

    await pr.tick(board, "B")
    await pr.comment("/panel apply")
    assert WAYS[1] in pr.file("docs/decisions/pr1-d1-no-refund-is-paid-twice-how-do-we-get-there.md")
    [run] = [run for run in await stack.store.archive(pr.repo.id).runs() if run.kind == "stuck"]
    assert {"statement.md", "answers.json", "synthesis.json"} <= run.artifacts.keys()
    assert len(run.calls) == 5 and run.cost_usd == pytest.approx(sum(each.usd for each in models.requests[:5]))


async def test_shared_ideas_come_first_and_tried_ones_are_dropped(stack, models):
    own = {"anthropic": ("Alone", "Wait even longer", WAYS[0]), "openai": ("Wait even longer", *WAYS[:2])}
    models.answers("pathfinder", lambda r: ideas(*own.get(r.provider, (WAYS[1], WAYS[1], "Also alone"))))
    models.answers("synthesist", lambda request: synthesis(request, tried=["Wait even longer"]))
    pr = await struggling(stack)
    await pr.comment("/stuck")

    options = (await stack.ledger(pr)).decision("D1").options
    assert [(option.text, option.details["Reached by"]) for option in options] == [
        (WAYS[0], "2 of 3 models"),
        (WAYS[1], "2 of 3 models"),
        ("Alone", "1 of 3 models"),
    ]


@pytest.mark.parametrize("attempt", [{"entry": "R99"}, {"entry": "R3", "quote": "we rewrote it in Rust"}])
async def test_an_invented_attempt_is_never_shown(stack, models, attempt):
    models.answers("diagnostician", lambda request: statement(request, attempts=[attempt | {"approach": "Invented"}]))
    pr = await struggling(stack)
    await pr.comment("/stuck")

    assert "did not finish" in pr.last_word and "Invented" not in pr.everything_shown
    assert not models.asked("pathfinder")


async def test_a_standard_tier_is_told_to_climb_before_any_quorum(stack, models):
    pr = await struggling(stack)
    await pr.comment("/stuck --tier standard")
    assert "top-tier model" in pr.last_word and not models.requests

    await pr.comment("/stuck --tier top")
    assert "A higher tier was advised" in section(models.asked("pathfinder")[0], "tier")
    assert pr.board("D1")


@pytest.mark.parametrize("obstacle", ["access", "outage", "business"])
async def test_what_only_people_can_mend_gets_a_question(stack, models, obstacle):
    models.answers("diagnostician", lambda r: statement(r, obstacle=obstacle, question_for_people="Who can help?"))
    pr = await struggling(stack)
    await pr.comment("/stuck", by="maintainer")

    assert "@maintainer: **Who can help?**" in pr.last_word
    assert models.roles_asked() == ["diagnostician"]
    assert (await stack.ledger(pr)).stuck.quorums == []


async def test_one_vendor_down_leaves_a_quorum_of_two(stack, models):
    down(models, "openai")
    pr = await struggling(stack)
    await pr.comment("/stuck")

    assert "(2 vendors). No answer from `openai:" in pr.marked("result.")[0].body
    assert "2 of 2 models" in pr.board("D1").body


async def test_one_answer_is_no_result_and_is_not_bought_again(stack, models):
    down(models, "openai", "gemini")
    pr = await struggling(stack)
    await pr.comment("/stuck")
    assert "needs answers from two models" in pr.last_word and not pr.marked("D1")

    down(models)
    before = len(models.requests)
    await pr.comment("/stuck")
    assert models.roles_asked(before) == ["pathfinder", "pathfinder", "synthesist"]
    assert "Round 1 of at most 3" in pr.everything_shown


async def test_one_vendor_seats_its_top_and_standard_models(stack, models):
    await stack.start()
    pr = await struggling(stack)
    await pr.comment("/stuck")

    assert len({request.model for request in models.asked("pathfinder")}) == 2
    assert "(1 vendor)" in pr.marked("result.")[0].body


async def test_one_model_is_refused_before_any_call(stack, models):
    await stack.start(PLAN_PANEL_MODEL_TOP="anthropic:claude-sonnet-5-6")
    pr = await struggling(stack)
    await pr.comment("/stuck")

    assert "two different models" in pr.last_word and not models.requests


async def test_members_are_asked_at_once_on_five_dollars_held_beforehand(stack, models):
    await stack.start(VENDORS, PLAN_PANEL_RUN_BUDGET="50")
    pr = await struggling(stack)
    models.hold("pathfinder")
    await pr.comment("/stuck")
    await until(lambda: len(models.asked("pathfinder")) == 3)

    redis = stack.connection.redis
    [key] = await redis.keys("pp:reserved:*")
    [held] = await redis.hvals(key)
    assert float(held) + models.asked("diagnostician")[0].usd == pytest.approx(5)
    models.release()
    await stack.settle()
    assert pr.board("D1") and not await redis.hvals(key)


async def test_short_money_drops_to_two_and_then_to_none(stack, models):
    pr = await struggling(stack, "budget: {run: 0.8}")
    await pr.comment("/stuck")
    assert len(models.asked("pathfinder")) == 2
    assert "Left out to keep within the budget" in pr.marked("result.")[0].body

    await stack.start(VENDORS, PLAN_PANEL_PR_BUDGET="0.3")
    before = len(models.requests)
    await pr.comment("/stuck")
    assert "Asking two models could cost" in pr.last_word and len(models.requests) == before


async def test_parallel_members_that_run_on_cannot_pass_the_cap(stack, models):
    models.answers("pathfinder", ideas("word " * 40_000, *WAYS))
    pr = await struggling(stack, "budget: {run: 0.8}")
    await pr.comment("/stuck")

    assert "did not finish" in pr.last_word
    assert 0.3 < sum(request.usd for request in models.requests) <= 0.8


async def test_the_third_quorum_is_the_last(stack, models):
    pr = await struggling(stack, "stuck: {notify: [lead]}")
    for _ in range(3):
        assert "@lead" not in pr.everything_shown
        await pr.comment("/stuck")
    assert "@lead: please step in" in pr.marked("result.")[-1].body
    assert [decision.id for decision in (await stack.ledger(pr)).open_decisions] == ["D3"]

    await pr.comment("/stuck")
    assert "@lead: please step in" in pr.last_word and len(models.asked("diagnostician")) == 3


async def test_a_later_pull_request_learns_of_the_earlier_case(stack, models, repo):
    first = await repo.open_pr({"a.py": "a = 1\n"})
    await first.comment("/stuck")
    await first.comment("/panel decide D1 other Drop retries altogether")
    second = await repo.open_pr({"b.py": "b = 1\n"})
    await second.comment("/stuck")

    assert section(models.asked("pathfinder")[-1], "earlier-cases")["E1"]["chosen"] == "Drop retries altogether"
    assert "pull request 1: The same key." in second.marked("result.")[0].body


async def test_nothing_private_reaches_a_provider_or_the_archive(stack, models):
    secrets = ["ghp_" + "a1B2" * 9, "dana@globex-mail.com", "12-3456789", "Initech", "billing.corp.internal"]
    leak = "token \x1b[31m{}\x1b[0m, mail {}, EIN {}, client {}, at https://{}/api".format(*secrets)
    notes = "<private>\n" + "filler\n" * 20 + "{}\n" + "filler\n" * 20 + "</private>\nPublic.\n"
    repo = stack.repo(files={CONFIG: "redact: [Initech]"})
    pr = await repo.open_pr({"notes.md": notes.format("Old terms")})
    plainly = leak.replace("\x1b[31m", "").replace("\x1b[0m", "")
    await pr.push({"notes.md": notes.format("Hidden terms"), ".env": "A=unlisted", "pay.py": f"# {plainly}\n"}, plainly)
    await pr.ci("Initech tests", "failure", {"summary": plainly, "text": leak})
    await pr.comment(f"{plainly} <!-- Hidden terms -->")
    await pr.comment(f"/stuck {plainly}")

    assert {request.provider for request in models.requests} == set(VENDORS)
    assert models.asked("diagnostician")[0].text.count("mail [withheld") == 6
    [run] = await stack.store.archive(pr.repo.id).runs()
    kept = [run.model_dump_json(), (await stack.ledger(pr)).model_dump_json(), *(post.body for post in pr.posts)]
    seen = "\n".join([*(request.text for request in models.requests), *kept])
    assert [secret for secret in [*secrets, "Hidden terms", "unlisted"] if secret in seen] == []
