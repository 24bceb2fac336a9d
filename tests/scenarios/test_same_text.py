"""Pull requests that carry one text share its review and its waivers, whatever becomes of any one of them."""

import pytest

from app.commands.review.job import same_text
from app.sandbox.models import Failure
from tests.support.diagrams import svg
from tests.support.plans import FLAW, PATH, REFUNDS, REFUNDS_FIXED
from tests.support.script import blocker

OWN_COMMIT = {"NOTES": "A commit of its own\n"}
DISMISS = "/panel dismiss F1 The key is derived"
OVERRIDE = "/panel override slow today"
UNDO = "/panel reopen override"
DIAGRAM = "docs/rfc/flow.svg"


@pytest.fixture(autouse=True)
def flawed(models, monkeypatch):
    monkeypatch.setattr(same_text, "WAIT_SECONDS", 0.05)
    models.finds(blocker(FLAW))


async def test_an_older_draft_that_becomes_ready_waits_for_the_review_under_way(stack, repo, models):
    draft = await repo.open_pr({PATH: REFUNDS}, draft=True)
    models.hold("scoper")
    second = await repo.open_pr({PATH: REFUNDS} | OWN_COMMIT)
    await draft.ready()
    models.release()
    await stack.settle()
    await second.rerun()
    assert (draft.check.title, second.check.title) == ("FAIL: 1 blocker", "FAIL: 1 blocker")
    assert len(models.asked("judge")) == 1


@pytest.mark.parametrize("words", ["/panel cancel", None], ids=["cancelled", "failed"])
async def test_the_one_that_waits_is_reviewed_if_the_first_review_comes_to_nothing(stack, repo, models, words):
    failures = [] if words else [Failure(400)]
    models.answers("qa", lambda _: failures.pop() if failures else None)
    models.hold("scoper")
    first = await repo.open_pr({PATH: REFUNDS})
    second = await repo.open_pr({PATH: REFUNDS} | OWN_COMMIT)
    if words:
        await first.comment(words)
    models.release()
    await stack.settle()
    assert (first.check.conclusion, second.check.title) == ("action_required", "FAIL: 1 blocker")


async def test_only_the_plan_that_they_share_is_taken_over(stack, repo, models):
    models.hold("scoper")
    await repo.open_pr({PATH: REFUNDS})
    second = await repo.open_pr({PATH: REFUNDS, "docs/rfc/other.md": REFUNDS_FIXED})
    models.release()
    await stack.settle()
    assert (second.check.title, len(models.asked("architect"))) == ("FAIL: 1 blocker", 2)


@pytest.mark.parametrize(("waiver", "undoing"), [(DISMISS, "/panel reopen F1"), (OVERRIDE, UNDO)])
async def test_b11_a_waiver_that_is_undone_in_another_pull_request_stops_the_queued_commit(repo, waiver, undoing):
    pr = await repo.open_pr({PATH: REFUNDS})
    stacked = await repo.open_pr(OWN_COMMIT, head_sha=pr.head_sha)
    await pr.comment(waiver)
    queued = await pr.enqueue()
    assert repo.checks(queued)[-1].conclusion == "success"
    await stacked.comment(undoing)
    assert (pr.check.conclusion, repo.checks(queued)[-1].conclusion) == ("failure", "failure")


@pytest.mark.parametrize("draft", [False, True], ids=["reviewed", "never reviewed"])
@pytest.mark.parametrize("drawing", [svg("Pay twice"), None], ids=["changed", "deleted"])
async def test_b11_so_does_undoing_the_override_of_a_diagram(stack, models, drawing, draft):
    models.answers("rechecker", {"findings": [blocker(FLAW)]})
    repo = stack.repo(files={PATH: f"{REFUNDS}\n![The flow](flow.svg)\n", DIAGRAM: svg("Pay once")})
    pr = await repo.open_pr({DIAGRAM: drawing}, draft=draft)
    await pr.comment(OVERRIDE)
    if draft:
        await pr.ready()
    queued = await pr.enqueue()
    assert repo.checks(queued)[-1].conclusion == "success"
    await pr.comment(UNDO)
    assert (pr.check.conclusion, repo.checks(queued)[-1].conclusion) == ("failure", "failure")


async def test_one_that_still_needs_a_review_knows_what_the_first_found(stack, repo, models):
    models.finds(blocker("Money is sent by post"))
    models.rules_on("F1", "gone")
    second = await repo.open_pr({PATH: "# Cheques\n\nMoney is sent by post, in an envelope.\n"})
    models.hold("scoper")
    await repo.open_pr({PATH: REFUNDS} | OWN_COMMIT)
    await second.push({PATH: REFUNDS})
    models.release()
    await stack.settle()
    assert second.check.title == "FAIL: 1 blocker"
