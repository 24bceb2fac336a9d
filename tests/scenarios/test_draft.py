"""/panel --from-task, through signed webhooks."""

import pytest

from app.sandbox.github import Symlink
from app.sandbox.models import Failure
from tests.support.drafting import CODE, DRAFT, TASK, asks_first, drafts_and_fixes, revises, writes
from tests.support.plans import FIX, FLAW, REFUNDS, REFUNDS_FIXED, WEAK
from tests.support.script import blocker, dilemma, point, section, warning

COMMAND = f"/panel --from-task {TASK}"
ULTRA = f"/panel --ultra --from-task {TASK}"


@pytest.fixture
async def pr(stack):
    stack.github.permissions["contents"] = "write"
    return await stack.repo(files=CODE).open_pr({"notes.txt": "Refunds are next.\n"})


def result(pr):
    return pr.marked("result.")[-1].body


async def test_a_sound_draft_stops_at_its_first_pass(pr, models):
    writes(models)
    await pr.comment(COMMAND)

    [comment] = pr.posts
    assert f"`{DRAFT}`: PASS" in comment.body and "Converged after 1 review" in comment.body
    assert "`src/payments.py`" in comment.body and "without reading any code" not in comment.body
    assert "processor.capture(payment)" in section(models.asked("planner")[1], "lookups")
    assert not models.asked("reviser")


async def test_a_revision_mends_the_flaw_with_one_scoping_and_every_version_kept(stack, pr, models):
    drafts_and_fixes(models)
    await pr.comment(COMMAND)

    assert "PASS" in result(pr) and "Converged after 2 reviews" in result(pr) and "**applied.**" in result(pr)
    assert len(models.asked("scoper")) == 1
    stored = await stack.everything_stored()
    assert "v1/plan.md" in stored and "v2/plan.md" in stored
    await pr.comment("/panel apply")
    assert pr.file(DRAFT) == REFUNDS_FIXED


async def test_it_stops_at_the_ceiling_but_not_before_the_second_review(pr, models):
    writes(models)
    models.finds(point(WEAK, "critical", "implementation"))
    revises(models, (FLAW, FIX))
    await pr.comment(COMMAND)
    assert "NEEDS-WORK" in result(pr) and "Converged after 2 reviews: no design flaw is left" in result(pr)
    assert "Definition of done" in result(pr)


async def test_when_criticals_rise_the_earlier_version_is_kept(pr, models):
    writes(models)
    models.finds(blocker(FLAW), blocker("every refund is sent twice"))
    revises(models, ("One flag stops new refunds", "For safety every refund is sent twice"))
    await pr.comment(COMMAND)

    assert "Not converged after 2 reviews: the last revision added" in result(pr)
    assert "Version 1 of 2 is kept" in result(pr)
    await pr.comment("/panel apply")
    assert pr.file(DRAFT) == REFUNDS


async def test_there_are_at_most_two_revisions_and_five_actions_shown(pr, models):
    writes(models)
    models.finds(blocker(FLAW), *(warning(WEAK, title=f"Weak in way {number}") for number in range(5)))
    revises(models, ("two weeks", "three weeks"), ("twenty merchants", "thirty merchants"))
    await pr.comment(COMMAND)

    assert "FAIL" in result(pr) and "Not converged after 3 reviews: findings remain after two" in result(pr)
    assert "(5 of 6)" in result(pr)
    assert len(models.asked("reviser")) == 2
    assert pr.check.conclusion == "success"  # there is no plan file yet


async def test_it_stops_when_nothing_is_applied_and_no_action_goes_unanswered(pr, models):
    writes(models)
    models.finds(blocker(FLAW))
    answers = iter([[], [{"id": "F1", "outcome": "rejected", "reason": "The processor deduplicates."}]])
    models.answers("reviser", lambda _: {"actions": next(answers)})
    await pr.comment(COMMAND)
    assert "Not converged after 1 review" in result(pr) and "**rejected.** The processor deduplicates." in result(pr)


async def test_an_outage_keeps_the_plan_and_a_repeat_buys_only_the_rest(pr, models):
    drafts_and_fixes(models)
    models.answers("judge", Failure(503))
    await pr.comment(COMMAND)
    assert "NOT REVIEWED" in result(pr) and FLAW in result(pr) and "no second review" not in result(pr)

    models.answers("judge", None)
    await pr.comment(COMMAND)
    assert f"`{DRAFT}`: PASS" in result(pr)
    assert len(models.asked("planner")) == 2  # its lookups and its plan


async def test_a_vague_task_gets_questions_and_its_senders_reply_continues_it(stack, pr, models):
    asks_first(models, "Full or partial refunds?")
    await pr.comment(COMMAND)
    assert "1. Full or partial refunds?" in pr.last_word and not models.asked("judge")

    await stack.start()
    await pr.comment("Partial, I would guess", by="author")
    assert len(models.asked("planner")) == 1
    await pr.comment("Both")
    asked = models.asked("planner")[-1]
    assert (section(asked, "questions-asked"), section(asked, "answers")) == (["Full or partial refunds?"], ["Both"])
    assert "PASS" in result(pr)


async def test_the_planner_asks_at_most_twice(pr, models):
    models.answers("planner", lambda r: {"plan": REFUNDS} if section(r, "must-write") else {"questions": ["And?"]})
    for words in (COMMAND, "Cards only", "No limit"):
        await pr.comment(words)
    assert f"`{DRAFT}`: PASS" in result(pr) and "without reading any code" in result(pr)


async def test_an_uncertain_judge_stops_it_and_a_reply_continues_it(pr, models):
    writes(models)
    models.judges(too_vague=True, questions=["Which processor?"])
    await pr.comment(COMMAND)
    assert "UNCERTAIN" in result(pr) and "Which processor?" in result(pr) and not models.asked("reviser")

    models.judges(too_vague=False)
    writes(models, REFUNDS_FIXED)
    await pr.comment("The one that we use for captures")
    assert f"`{DRAFT}`: PASS" in result(pr)


async def test_committed_unchanged_the_draft_keeps_its_review(pr, models):
    drafts_and_fixes(models)
    await pr.comment(COMMAND)
    bought = len(models.requests)
    await pr.comment("/panel apply")
    assert (pr.check.conclusion, pr.check.title) == ("success", "PASS: nothing to fix")
    assert len(models.requests) == bought


async def test_a_drafts_blocker_and_decision_reach_the_gate_only_with_its_file(pr, models):
    writes(models)
    models.finds(blocker(FLAW))
    models.judges(decisions=[dilemma(FLAW, ["N1"])])
    models.answers("reviser", {"actions": [{"id": "F1", "outcome": "deferred", "reason": "The team must choose."}]})
    await pr.comment(COMMAND)
    assert pr.check.conclusion == "success" and "Which way?" in result(pr)

    bought = len(models.requests)
    await pr.push({DRAFT: REFUNDS})
    assert pr.check.conclusion == "failure" and FLAW in pr.thread("F1").body
    assert "Since the last review" not in pr.summary.body
    await pr.tick(pr.board("D1"), "A")
    assert pr.check.conclusion == "success"
    assert len(models.requests) == bought


async def test_committed_with_a_change_the_change_is_reviewed(pr, models):
    writes(models, REFUNDS_FIXED)
    models.finds(blocker(FLAW))
    await pr.comment(COMMAND)
    await pr.push({DRAFT: REFUNDS})
    assert pr.check.conclusion == "failure" and models.asked("rechecker")


async def test_the_path_overwrites_nothing_and_the_template_is_followed(stack, models):
    files = {"docs/plans/Refunds.md": "Old.\n", "docs/plans/refunds-2.md": Symlink("../../README.md")}
    pr = await stack.repo(files=files | {"docs/plans/template.md": "# Why\n"}).open_pr({"a.txt": "a\n"})
    writes(models, name="../../Refunds")
    await pr.comment(COMMAND)
    assert "`docs/plans/refunds-3.md`" in result(pr)
    assert section(models.asked("planner")[0], "template").strip() == "# Why"


async def test_a_draft_cannot_take_a_name_that_the_gate_ignores(pr, models):
    writes(models, name="README")
    await pr.comment(COMMAND)
    assert "`docs/plans/readme-plan.md`" in result(pr)


async def test_no_private_value_or_placeholder_reaches_the_file(stack, pr, models):
    key = "ghp_" + "a1B2" * 9
    models.answers("planner", lambda r: {"name": section(r, "task"), "plan": f"{REFUNDS}\n{section(r, 'task')}\n"})
    await pr.comment(f"/panel --from-task Refunds {key}")
    await pr.comment("/panel apply")
    assert pr.file(DRAFT).endswith("Refunds …\n")
    assert key not in pr.everything_shown + await stack.everything_stored() + "".join(r.text for r in models.requests)


async def test_a_file_pushed_to_the_path_meanwhile_is_not_overwritten(stack, pr, models):
    writes(models)
    models.hold("planner")
    await pr.comment(COMMAND)
    await pr.push({DRAFT: "# Mine\n\nRefunds are made by hand.\n"})
    models.release()
    await stack.settle()
    await pr.comment("/panel apply")
    assert "Nothing was changed" in pr.last_word and pr.file(DRAFT).startswith("# Mine")


async def test_ultra_spends_nothing_until_a_writer_ticks_the_estimate(stack, pr, models):
    await stack.start(providers=("anthropic", "openai"))
    writes(models)
    await pr.comment(ULTRA)
    await pr.comment(ULTRA)
    assert "about $" in pr.board("D1").body and "tick an option in D1" in pr.last_word
    await pr.tick(pr.board("D1"), "A", by="outsider")
    assert not models.requests and pr.check.conclusion == "success"

    await pr.tick(pr.board("D1"), "A")
    assert "PASS" in result(pr) and models.asked("outsider")
    await pr.comment("/panel apply")
    assert [file.path for file in pr.diff] == [DRAFT, "notes.txt"]
    assert len(pr.marked("result.")) == 2


@pytest.mark.parametrize(("letter", "drafted"), [("B", True), ("C", False)])
async def test_the_estimate_can_be_turned_down(stack, pr, models, letter, drafted):
    await stack.start(providers=("anthropic", "openai"))
    writes(models)
    await pr.comment(ULTRA)
    await pr.tick(pr.board("D1"), letter)
    assert bool(models.asked("planner")) == drafted and not models.asked("outsider")


async def test_ultra_with_one_vendor_is_refused_before_anything_is_spent(pr, models):
    await pr.comment(ULTRA)
    assert "two vendors" in pr.last_word and not models.requests
