"""/challenge, through signed webhooks."""

import pytest

from tests.support.drafting import CODE, DRAFT, TASK, accept, argues, asks_first, escalate, objection, reject, writes
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED, WEAK, variant
from tests.support.script import section

SANDBOX = "The tests use the processor's sandbox"
ROLLOUT = "Support agents use it for two weeks"
ACCEPTED = objection(FLAW), accept(FLAW, FIX)
ESCALATED = objection(WEAK), escalate(WEAK, rewrite=SANDBOX)


@pytest.fixture
def repo(stack):
    stack.github.permissions["contents"] = "write"
    return stack.repo(files=CODE)


@pytest.fixture
async def pr(repo):
    return await repo.open_pr({PATH: REFUNDS})


def result(pr):
    return pr.marked("result.")[-1].body


def suggestions(pr):
    return [comment for comment in pr.review_comments if "```suggestion" in comment.body]


async def test_with_no_point_one_line_says_that_nothing_needs_a_call(pr, models):
    await pr.comment("/challenge")
    assert "unchanged" in result(pr) and "nothing for you to decide" in result(pr)
    assert len(models.asked("challenger")) == 1 and not models.asked("author")


async def test_an_accepted_point_becomes_a_suggestion_that_apply_commits(pr, models):
    argues(models, ACCEPTED)
    await pr.comment("/challenge")
    assert "edits proposed" in result(pr) and "nothing for you to decide" in result(pr)
    [suggestion] = suggestions(pr)
    assert suggestion.line == 11 and FIX in suggestion.body

    await pr.comment("/panel apply")
    assert pr.file(PATH) == REFUNDS_FIXED


async def test_an_edit_outside_the_diff_is_a_patch(stack, models):
    pr = await stack.repo(files={PATH: REFUNDS}).open_pr({PATH: variant(1)})
    argues(models, ACCEPTED)
    await pr.comment("/challenge")
    assert f"+After a timeout, {FIX}" in result(pr) and not suggestions(pr)


async def test_conflicts_stand_above_the_fold_from_high_to_low(pr, models):
    argues(
        models,
        (objection(WEAK, "low"), reject()),
        (objection(ROLLOUT, "medium"), reject(incompatible="Speed and caution.", advice="Ask support.")),
        (objection(FLAW), reject()),
    )
    await pr.comment("/challenge")
    shown, folded = result(pr).split("<details>")
    assert shown.index("Conflict (high)") < shown.index("Conflict (medium)") < shown.index("Ask support.")
    assert WEAK not in shown and WEAK in folded and "Nothing needs" not in shown


async def test_a_point_left_unanswered_fails_the_challenge(pr, models):
    argues(models, ACCEPTED, ESCALATED)
    models.answers("author", {"responses": [{"id": "P1", **accept(FLAW, FIX)}]})
    await pr.comment("/challenge")
    assert "did not finish" in result(pr) and not suggestions(pr)
    assert "exactly once: P1, P2" in models.asked("author")[1].task


async def test_an_invented_quote_is_never_shown(pr, models):
    invented = [
        objection(f"refunds are paid in {coin}", level, title=level)
        for coin, level in [("gold", "high"), ("tin", "low")]
    ]
    argues(models, *((each, reject()) for each in invented))
    await pr.comment("/challenge")
    assert "Conflict (high)" in result(pr) and "1 dropped" in result(pr) and "paid in" not in result(pr)


@pytest.mark.parametrize(("priority", "conclusion"), [("high", "action_required"), ("medium", "success")])
async def test_only_a_high_decision_holds_the_gate_until_it_is_ticked(pr, models, priority, conclusion):
    argues(models, ACCEPTED, (objection(WEAK, priority), ESCALATED[1]))
    await pr.comment("/challenge")
    assert pr.check.conclusion == conclusion

    await pr.tick(pr.board("D1"), "B")
    assert pr.check.conclusion == "success"
    await pr.comment("/panel apply")
    assert pr.file(PATH) == REFUNDS_FIXED.replace(WEAK, SANDBOX)


async def test_an_option_that_overlaps_an_accepted_edit_does_not_stop_apply(pr, models):
    argues(models, ACCEPTED, (objection(WEAK), escalate(FLAW, rewrite="nothing is retried")))
    await pr.comment("/challenge")
    assert "Wording: nothing is retried" in pr.board("D1").body
    await pr.tick(pr.board("D1"), "B")
    await pr.comment("/panel apply")
    assert pr.file(PATH) == REFUNDS_FIXED


async def test_repeating_it_buys_nothing_and_doubles_nothing(stack, pr, models):
    argues(models, ACCEPTED, ESCALATED)
    await pr.comment("/challenge")
    bought = len(models.requests)
    await pr.comment("/challenge")
    assert len(suggestions(pr)) == 1 and "**D1**" in result(pr)
    await pr.tick(pr.board("D1"), "A")
    await pr.comment("/challenge")
    assert "nothing for you to decide" in result(pr) and len(models.requests) == bought

    await pr.push({"AGENTS.md": "Be careful with money.\n"})
    argues(models, (objection(WEAK), escalate(WEAK, question="The same, in other words?")))
    await pr.comment("/challenge")
    assert len(models.requests) > bought and len((await stack.ledger(pr)).decisions) == 1


async def test_a_choice_binds_the_challenge_of_a_later_text(pr, models):
    argues(models, ESCALATED)
    await pr.comment("/challenge")
    await pr.tick(pr.board("D1"), "A")
    await pr.push({PATH: REFUNDS_FIXED})
    await pr.comment("/challenge")
    assert section(models.asked("challenger")[-1], "settled-by-the-team") == ["Which way? Keep it simple"]


async def test_a_result_never_lands_on_a_changed_plan(stack, pr, models):
    argues(models, ACCEPTED, ESCALATED)
    models.hold("author")
    await pr.comment("/challenge")
    await pr.push({PATH: "\n\n" + REFUNDS})
    models.release()
    await stack.settle()
    assert "the plan changed" in result(pr) and not suggestions(pr) and pr.check.conclusion == "success"


async def test_each_plan_is_challenged_unless_one_is_named(repo, models):
    pr = await repo.open_pr({PATH: REFUNDS, "docs/rfc/other.md": variant(2)})
    await pr.comment(f"/challenge {PATH}")
    assert len(pr.marked("result.")) == 1
    await pr.comment("/challenge")
    assert len(pr.marked("result.")) == 3


@pytest.mark.parametrize("command", ["/challenge", "/challenge notes/idea.md"])
async def test_a_text_that_is_no_plan_file_never_moves_the_gate(repo, models, command):
    pr = await repo.open_pr({"notes/idea.md": REFUNDS}, body=REFUNDS)
    argues(models, ACCEPTED, ESCALATED)
    await pr.comment(command)
    await pr.comment(command)
    assert (pr.check.conclusion, pr.check.title) == ("success", "No plan to review")
    assert FIX in result(pr) and "holds the merge" not in pr.board("D1").body and not pr.marked("D2")


async def test_with_nothing_to_challenge_it_says_what_to_do(repo, models):
    pr = await repo.open_pr({"src/a.py": "pass\n"})
    await pr.comment("/challenge")
    assert "--from-task" in pr.last_word
    await pr.comment("/challenge docs/rfc/none.md")
    assert "is missing" in pr.last_word and not models.requests


async def test_from_a_task_it_asks_writes_and_takes_in_edits_and_choices(repo, models):
    pr = await repo.open_pr({"src/a.py": "pass\n"})
    asks_first(models, "Cards only?")
    argues(models, ACCEPTED, ESCALATED)
    await pr.comment(f"/challenge --from-task {TASK}")
    assert "Cards only?" in pr.last_word and not models.asked("challenger")

    await pr.comment("Yes")
    assert f"`{DRAFT}`: plan updated" in result(pr) and FIX in result(pr) and pr.check.conclusion == "success"
    await pr.tick(pr.board("D1"), "B")
    await pr.comment("/panel apply")
    assert pr.file(DRAFT) == REFUNDS_FIXED.replace(WEAK, SANDBOX)


async def test_an_open_decision_on_a_draft_holds_the_gate_once_it_is_committed(repo, models):
    pr = await repo.open_pr({"src/a.py": "pass\n"})
    writes(models)
    argues(models, ESCALATED)
    await pr.comment(f"/challenge --from-task {TASK}")
    await pr.comment(f"/challenge --from-task {TASK}")
    assert pr.check.conclusion == "success" and not pr.marked("D2")

    await pr.comment("/panel apply")
    assert pr.check.conclusion == "action_required"
    await pr.tick(pr.board("D1"), "A")
    assert pr.check.conclusion == "success"
