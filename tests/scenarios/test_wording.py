"""What the summary, the reviews and the replies say in the less usual states."""

from datetime import UTC, datetime
from typing import get_args

import pytest

from app.ledger.decisions import Act, Decision, Option
from app.ledger.reviews import CodeCheck
from app.ledger.runs import RunKind
from app.rendering.render import render
from app.sandbox.models import Failure
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED, WEAK, variant
from tests.support.script import blocker, dilemma, point, warning

CONFIG = ".github/plan-panel.yml"


async def test_an_overridden_summary_asks_for_nothing(repo, models):
    models.finds(blocker(FLAW))
    pr = await repo.open_pr({PATH: REFUNDS, "rfcs/empty.md": ""})
    await pr.comment("/panel override The processor is being replaced")
    assert "Plan Panel: overridden" in pr.summary.body and "**F1**" in pr.summary.body
    assert not any(words in pr.summary.body for words in ("❌", "Fix before merging", "/panel override"))


async def test_a_conflict_is_announced_once(repo, models):
    models.finds(warning(WEAK), warning("Tokens never expire"))
    models.judges(conflicts=[{"roles": ["architect", "qa"], "issue": "They differ."}])
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.push({PATH: f"{REFUNDS}\nTokens never expire.\n"})
    assert ["They differ" in review.body for review in pr.reviews] == [True, False]


async def test_second_opinions_name_their_plan_and_end_with_its_text(stack, models):
    await stack.start(["anthropic", "openai"])
    models.finds(blocker(FLAW))
    pr = await stack.repo(files={CONFIG: "mode: ultra\n"}).open_pr({PATH: REFUNDS, "rfcs/2.md": variant(2)})
    models.confirms_fixed("F1", FIX)
    await pr.push({PATH: REFUNDS_FIXED})
    assert pr.summary.body.count("Second opinions") == 1 and "**Second opinions** on `rfcs/2.md`" in pr.summary.body


async def test_ultra_with_one_vendor_asks_for_a_key_and_not_a_higher_limit(stack):
    pr = await stack.repo(files={CONFIG: "mode: ultra\n"}).open_pr({PATH: REFUNDS})
    assert "two vendors" in pr.summary.body and "limit" not in pr.check.title + pr.summary.body


async def test_the_design_does_not_stand_while_a_decision_holds_the_merge(repo, models):
    models.finds(point(FLAW, "critical", "empirical"))
    models.judges(decisions=[dilemma(FLAW, ["N1"])])
    assert "design stands" not in (await repo.open_pr({PATH: REFUNDS})).summary.body


async def test_closing_during_a_review_says_why_there_is_none(stack, repo, models):
    models.hold()
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.close()
    assert "Reopen it" in pr.summary.body
    models.release()
    await pr.reopen()
    assert pr.check.conclusion == "success"


async def test_a_forced_review_that_fails_leaves_the_last_result_and_promises_no_free_repeat(repo, models):
    pr = await repo.open_pr({PATH: REFUNDS})
    models.answers("qa", Failure(400))
    await pr.comment("/panel --force")
    assert "last result stands" in pr.last_word and "twice" not in pr.last_word


@pytest.mark.parametrize("kind", get_args(RunKind))
def test_every_kind_of_run_has_a_name_that_fits_a_sentence(kind):
    said = render("replies", "failed", kind, "It timed out.")
    name = said.partition(" did not finish.")[0]
    is_a_noun = kind in ("review", "challenge", "draft")
    assert name.startswith("The ") and (name == f"The {kind}") == is_a_noun


def go_ahead(**fields):
    return Decision(id="D1", question="Go?", options=[Option(text="Yes"), Option(text="No")], **fields)


def test_only_a_decision_that_nobody_made_is_struck_out():
    decision = go_ahead(lapsed=True)
    assert render("decisions", "retired", decision).startswith("~~D1 · Go?~~")
    decision.record(Act(id="1", who="ana", at=datetime(2026, 1, 1, tzinfo=UTC), ticked=("A",)))
    assert render("decisions", "retired", decision) == "**D1 · Go?**\n\n✅ ana chose: Yes"


@pytest.mark.parametrize(
    ("fields", "offered"),
    [({}, True), ({"origin": "approval", "needs_record": False}, True), ({"needs_record": False}, False)],
)
def test_an_answer_in_words_is_offered_only_where_it_is_read(fields, offered):
    assert ("other TEXT" in render("decisions", "board", go_ahead(**fields), False)) == offered


def test_a_review_that_opened_no_code_does_not_claim_to_have_checked_it():
    assert (
        render("coverage", "checked", CodeCheck(holds="code")) == "Not checked against the code: nothing was looked up."
    )


async def test_an_empty_file_is_not_reported_as_unread(stack):
    pr = await stack.repo(files={"docs/empty.md": ""}).open_pr({PATH: f"{REFUNDS}\nSee [this](../empty.md).\n"})
    assert pr.check.conclusion == "success" and "empty.md" not in pr.check.summary
