"""The thread holds a finding, the summary links to it, and the check holds the full report."""

import re

import pytest

from app.sandbox.models import Failure
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED, WEAK, variant
from tests.support.script import blocker, dilemma, point, warning

CONFIG = ".github/plan-panel.yml"
PROPOSAL = "Merchants refund by API."
PAID_TWICE = blocker(FLAW, title="Paid twice", failure="The retry looks new.", fix="Keep the key.")
WEAK_FAKE = warning(WEAK, title="Weak fake", failure="No timeout is tested.", fix="Test one.")


def holders(pr, words):
    return [post for post in pr.posts if words in post.body]


def link_of(pr, title):
    return re.search(rf"\[{re.escape(title)}\]\((\S+?)\)", pr.summary.body)[1]


async def test_a_finding_is_told_in_its_thread_and_named_in_the_summary(repo, models):
    models.finds(PAID_TWICE)
    models.judges(decisions=[dilemma(WEAK)])
    pr = await repo.open_pr({PATH: REFUNDS})
    thread = pr.thread("F1")
    for words in (FLAW, "The retry looks new.", "Keep the key."):
        assert holders(pr, words) == [thread] and words in pr.check.summary
    assert holders(pr, "Paid twice") == [pr.summary, thread]
    assert holders(pr, "Which way?") == [pr.summary, pr.board("D1")]
    assert link_of(pr, "Paid twice").endswith(f"r{thread.id}")
    assert link_of(pr, "Which way?").endswith(f"r{pr.board('D1').id}")
    assert link_of(pr, "Full report").endswith(f"/acme/shop/pull/1/checks?check_run_id={pr.check.id}")


@pytest.mark.parametrize("place", ["inline: none", "outside the diff", "description"])
async def test_a_finding_with_no_thread_is_linked_to_the_review_that_holds_it(stack, models, place):
    merged = {"inline: none": {CONFIG: place}, "outside the diff": {PATH: REFUNDS}}.get(place)
    changed = {"app.py": "pass\n"} if place == "description" else {PATH: REFUNDS.replace("twenty", "thirty")}
    pr = await stack.repo(files=merged).open_pr(changed, body=REFUNDS if place == "description" else "")
    models.finds(PAID_TWICE)
    await pr.comment("/panel --force")
    [review] = pr.reviews
    assert holders(pr, "The retry looks new.") == [review]
    assert link_of(pr, "Paid twice").endswith(f"-{review.id}")


async def test_a_finding_that_no_post_holds_is_folded_in_the_summary(repo, models):
    models.finds(WEAK_FAKE, point(FLAW, "suggestion", failure="It could be clearer."))
    pr = await repo.open_pr({PATH: REFUNDS})
    assert holders(pr, "It could be clearer.") == [pr.summary]
    await pr.delete(pr.thread("F1"))
    assert "No timeout is tested." in pr.summary.body.partition("<details>")[2]
    assert "[Weak fake]" not in pr.summary.body


async def test_the_summary_opens_with_the_proposal_and_the_waivers(repo, models):
    models.scope["proposal"] = f"{PROPOSAL} @everyone"
    models.finds(PAID_TWICE, WEAK_FAKE)
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.comment("/panel dismiss F1 The key is derived")
    _marker, headline, proposal, waived, *_ = pr.summary.body.split("\n\n")
    assert "PASS" in headline
    assert proposal == f"**What it proposes:** {PROPOSAL} @\u2060everyone"
    assert waived.startswith("**Waived**\n- **F1** [Paid twice]")
    assert waived.endswith("Dismissed by maintainer: The key is derived")


async def test_a_text_with_no_review_shows_no_older_proposal(repo, models):
    models.scope["proposal"] = PROPOSAL
    pr = await repo.open_pr({PATH: REFUNDS})
    models.answers("rechecker", Failure(400))
    await pr.push({PATH: REFUNDS_FIXED})
    assert "NOT REVIEWED" in pr.summary.body and PROPOSAL not in pr.summary.body


async def test_an_edit_to_a_merged_plan_says_what_the_edit_proposes(stack, models):
    models.scope["proposal"] = PROPOSAL
    models.finds(warning(FIX))
    pr = await stack.repo(files={PATH: REFUNDS}).open_pr({PATH: REFUNDS_FIXED})
    assert f"**What this edit proposes:** {PROPOSAL}" in pr.summary.body


@pytest.mark.parametrize(("plans", "shown"), [(2, 2), (4, 0)])
async def test_the_proposals_of_many_plans_are_left_to_the_check(repo, models, plans, shown):
    models.scope["proposal"] = PROPOSAL
    pr = await repo.open_pr({f"rfcs/{n}.md": variant(n) for n in range(plans)})
    assert (pr.summary.body.count(PROPOSAL), pr.check.summary.count(PROPOSAL)) == (shown, plans)


@pytest.mark.parametrize(("gate", "offered"), [("fail", True), ("advisory", False)])
async def test_an_override_is_offered_only_where_it_would_open_the_gate(stack, models, gate, offered):
    models.answers("qa", Failure(400))
    pr = await stack.repo(files={CONFIG: f"gate: {gate}\n"}).open_pr({PATH: REFUNDS})
    assert ("/panel override" in pr.summary.body) == offered
