"""Everyday turns of a pull request's life, after which the gate must still be right and nobody left unanswered."""

import pytest

from app.commands.review.job import same_text
from app.sandbox.models import Failure
from tests.support.folders import CHANGE, DESIGN, FEATURE, OPENSPEC, SPEC_KIT, WRONG_TASK
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED, WEAK
from tests.support.script import blocker, dilemma, warning
from tests.support.talking import hears

CONFIG = ".github/plan-panel.yml"
LOCK = "the payment row is locked"
DISMISS = "/panel dismiss F1 The key is derived"


@pytest.fixture(autouse=True)
def flawed(models):
    models.finds(blocker(FLAW, rewrite=FIX))


@pytest.fixture
async def pr(repo):
    return await repo.open_pr({PATH: REFUNDS})


@pytest.fixture
def writable(stack):
    stack.github.permissions["contents"] = "write"
    return stack.repo()


async def test_e12_whoever_applies_a_fix_is_an_author_even_after_a_squash(writable, models):
    models.finds(blocker(LOCK))
    models.confirms_fixed("F1", FIX)
    pr = await writable.open_pr({PATH: REFUNDS})
    await pr.comment("/panel fix F1", by="maintainer")
    await pr.comment("/panel apply", by="second")
    await pr.rebase()

    await pr.comment("/panel dismiss F2 It is fine", by="second")
    assert pr.check.conclusion == "failure" and "cannot sign this off" in pr.last_word
    await pr.comment("/panel dismiss F2 It is fine", by="maintainer")
    assert pr.check.conclusion == "success"


async def test_e12_committing_only_a_decisions_record_makes_nobody_an_author(writable, models):
    models.finds(blocker(LOCK))
    models.judges(decisions=[dilemma(FLAW, ["N1"])])
    pr = await writable.open_pr({PATH: REFUNDS})
    await pr.comment("/panel decide D1 A")
    await pr.comment("/panel apply")
    assert "Committed" in pr.last_word
    await pr.comment("/panel dismiss F2 It is fine")
    assert pr.check.conclusion == "success"


@pytest.mark.parametrize(
    ("words", "held", "ending", "said"),
    [
        ("/panel dispute the row is locked", "arbiter", "close", "was closed. Ask again if it is reopened."),
        ("/panel fix in other words", "fixer", "merge", "stopped because this pull request was merged."),
        ("That cannot happen, the row is locked", "listener", "merge", "can no longer change its result."),
    ],
)
async def test_work_that_a_closing_stops_is_answered_once_in_its_thread(stack, pr, models, words, held, ending, said):
    hears(models, "objection")
    models.answers("arbiter", {"withdraw": True, "reason": "It is locked.", "quote": LOCK})
    models.hold(held)
    await pr.reply(pr.thread("F1"), words)
    await getattr(pr, ending)()
    models.release()
    await stack.settle()
    [reply] = pr.replies(pr.thread("F1"))
    assert reply.endswith(said) and pr.check.conclusion == "failure"


async def test_e18_a_dismissal_outside_its_thread_is_answered_with_what_is_left(repo, models):
    models.finds(blocker(LOCK))
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.comment(DISMISS)
    assert pr.comments[-1].body.endswith("**F1** is dismissed. Still open: blocker F2.")
    await pr.comment("/panel dismiss F2 It is fine")
    assert pr.comments[-1].body.endswith("**F2** is dismissed. No blocker is left.")


async def test_b9_a_failing_folder_is_followed_out_of_the_plan_paths(repo, models):
    models.finds(blocker(WRONG_TASK))
    pr = await repo.open_pr(OPENSPEC)
    moved = {path.replace(CHANGE, "notes/refunds"): text for path, text in OPENSPEC.items()}
    await pr.push(dict.fromkeys(OPENSPEC) | moved)
    assert (pr.check.conclusion, len(pr.marked("F"))) == ("failure", 1)


async def test_a_dismissal_follows_a_file_into_a_larger_folder(pr):
    await pr.comment(DISMISS)
    await pr.push({PATH: None} | SPEC_KIT | {f"{FEATURE}/plan.md": REFUNDS, f"{FEATURE}/data-model.md": DESIGN})
    assert pr.check.title == "PASS: blocker F1 dismissed by maintainer"


@pytest.mark.parametrize("config", [f"exclude: [{PATH}]", "paths: [specs/**]"])
async def test_config_lets_go_of_a_failing_plan_and_takes_it_back(repo, pr, config):
    conclusions = []
    for text in (config, None):
        await repo.commit({CONFIG: text})
        await pr.rerun()
        conclusions.append(pr.check.conclusion)
    assert conclusions == ["success", "failure"]


async def test_b11_a_blocker_that_is_reopened_stops_the_queued_commit(repo, pr):
    await pr.comment(DISMISS)
    queued = await pr.enqueue()
    assert repo.checks(queued)[-1].conclusion == "success"
    await pr.comment("/panel reopen F1")
    assert repo.checks(queued)[-1].conclusion == "failure"


async def test_b11_so_does_one_that_a_fresh_review_finds(repo, models):
    pr = await repo.open_pr({PATH: REFUNDS_FIXED})
    queued = await pr.enqueue()
    models.finds(blocker(LOCK))
    await pr.comment("/panel --force")
    assert repo.checks(queued)[-1].conclusion == "failure"


@pytest.mark.parametrize("first_is_closed", [False, True])
async def test_a_text_that_two_pull_requests_propose_at_once_is_reviewed_once(
    stack, repo, models, monkeypatch, first_is_closed
):
    monkeypatch.setattr(same_text, "WAIT_SECONDS", 0.05)
    models.hold("scoper")
    first = await repo.open_pr({PATH: REFUNDS})
    second = await repo.open_pr({PATH: REFUNDS, "NOTES": "A commit of its own\n"})
    if first_is_closed:
        await first.close()
    models.release()
    await stack.settle()
    assert (second.check.title, len(models.asked("judge"))) == ("FAIL: 1 blocker", 1)
    await second.comment(DISMISS)
    assert second.check.conclusion == "success"


async def test_b10_a_review_opens_the_check_that_a_waiting_pull_request_shares(repo):
    draft = await repo.open_pr({PATH: REFUNDS_FIXED}, draft=True)
    ready = await repo.open_pr(head_sha=draft.head_sha)
    assert ready.check.conclusion == "success"


async def test_b10_two_failed_reviews_at_one_commit_do_not_restart_each_other(repo, models):
    models.answers("qa", Failure(401))
    first = await repo.open_pr({PATH: REFUNDS_FIXED})
    second = await repo.open_pr(head_sha=first.head_sha)
    assert (second.check.conclusion, len(models.asked("qa"))) == ("action_required", 2)


async def test_b9_a_plan_that_fails_a_strict_gate_is_followed_too(stack, models):
    models.finds(warning(WEAK), warning(LOCK), warning("twenty merchants"))
    pr = await stack.repo(files={CONFIG: "gate: strict"}).open_pr({PATH: REFUNDS_FIXED})
    await pr.push({PATH: None, "notes/refunds.md": REFUNDS_FIXED})
    assert pr.check.conclusion == "failure"


@pytest.mark.parametrize(
    ("text", "conclusion"), [(REFUNDS, "failure"), (REFUNDS_FIXED, "success")], ids=["red", "green"]
)
async def test_a_plan_that_leaves_an_advisory_folder_brings_its_result(stack, models, text, conclusion):
    draft = "docs/rfc/drafts/refunds.md"
    repo = stack.repo(files={CONFIG: "rules: [{paths: [docs/rfc/drafts/**], gate: advisory}]"})
    await (await repo.open_pr({draft: text})).merge()
    calls = len(models.requests)
    promoted = await repo.open_pr({draft: None, PATH: text})
    assert (promoted.check.conclusion, len(models.requests)) == (conclusion, calls)


async def test_a_finding_that_is_dismissed_during_its_hearing_is_not_said_to_stand(stack, pr, models):
    models.answers("arbiter", {"reason": "Nothing reuses the key."})
    models.hold("arbiter")
    await pr.comment("/panel dispute F1 The row is locked")
    await pr.comment(DISMISS)
    models.release()
    await stack.settle()
    assert pr.last_word.endswith("and stays closed. The judge would have kept it. Nothing reuses the key.")
    assert pr.check.conclusion == "success"
