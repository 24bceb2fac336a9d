"""Whoever speaks to the App gets one answer that is of use, in the place where they spoke."""

from typing import get_args

import pytest

from app.commands.ask.listening import WantedCommand
from app.rendering.render import render
from handlers.grammar import usage_of
from tests.support.consulting import BUILT, PLAN, verifies
from tests.support.drafting import CODE, drafts_and_fixes
from tests.support.fixing import NOTE, fixes
from tests.support.plans import FIX, FLAW, PATH, REFUNDS
from tests.support.script import blocker
from tests.support.talking import hears, says

WHY = "A retry looks new to the processor."


@pytest.fixture
async def pr(repo, models):
    models.finds(blocker(FLAW))
    says(models, WHY)
    pr = await repo.open_pr({PATH: REFUNDS})
    models.requests.clear()
    return pr


def test_every_wish_that_the_listener_can_hear_has_a_command_to_name():
    names = [name for name in get_args(WantedCommand) if name != "help"]
    said = {name: render("talk", "command", name, usage_of(name, "F1"), True) for name in names}
    assert "To have the fix written, comment `/panel fix F1`." in said["fix"]
    assert "`/panel reopen F1`." in said["reopen"]


async def test_h1_a_plain_question_is_answered_beside_a_command_and_despite_the_listener(pr, models):
    await pr.comment("/panel status\n\n@plan-panel why is F1 a blocker?")
    assert "Budget left" in pr.posts[-2].body and WHY in pr.last_word
    hears(models, "none")
    await pr.comment("@plan-panel is it the key?")
    await pr.comment("@second is @plan-panel right?")
    assert len(models.asked("responder")) == 2


async def test_a_thread_invites_a_reply_only_where_one_is_answered(stack, pr):
    quiet = stack.repo("acme/quiet", {".github/plan-panel.yml": "conversation: false\n"})
    other = await quiet.open_pr({PATH: REFUNDS})
    assert ["reply here" in each.thread("F1").body for each in (pr, other)] == [True, False]


async def test_an_answer_may_not_put_words_in_the_plans_mouth(pr, models):
    true = f'The plan says "{FLAW}". Write "every retry keeps its first key".'
    answers = iter(['The plan says "refunds are always free of charge".', true])
    models.answers("responder", lambda _: {"answer": next(answers)})
    await pr.reply(pr.thread("F1"), "Why?")
    [reply] = pr.replies(pr.thread("F1"))
    assert "every retry keeps its first key" in reply


async def test_h6_short_forms_in_a_thread_cost_nothing(pr, models):
    thread = pr.thread("F1")
    await pr.reply(thread, "/gemini review")
    assert pr.replies(thread) == []
    for typed in ("/dismiss covered by the ledger", "/panel dismiss"):
        await pr.reply(thread, typed)
        assert pr.last_word.endswith("Use `/panel dismiss F1 REASON`.")
    await pr.reply(thread, "/panel dismiss covered by the ledger")
    assert f"check_run_id={pr.check.id})" in pr.summary.body and pr.check.conclusion == "success"
    await pr.reply(thread, "@plan-panel reopen")
    assert (pr.check.conclusion, models.requests) == ("failure", [])


async def test_an_objection_that_a_push_overtakes_is_told_so_in_its_thread(stack, pr, models):
    models.hold("arbiter")
    await pr.reply(pr.thread("F1"), "/panel dispute the row is locked")
    await pr.push({PATH: f"{REFUNDS}\nRefunds are logged.\n"})
    models.release()
    await stack.settle()
    assert "stopped because the plan changed" in pr.replies(pr.thread("F1"))[0]


async def test_a_fix_is_reported_at_the_head_of_its_suggestions(pr, models):
    fixes(models, (FLAW, FIX))
    before = len(pr.posts)
    await pr.comment("/panel fix")
    suggestion, review = pr.posts[before:]
    assert FIX in suggestion.body and NOTE in review.body


async def test_a_merged_pull_request_is_not_said_to_reopen_or_to_have_moved(pr):
    await pr.merge()
    for typed in ("/panel", "/panel fix", "/panel apply"):
        await pr.comment(typed)
        assert "is merged" in pr.last_word


async def test_h8_nothing_ships_while_ci_runs(repo, models):
    verifies(models)
    await repo.open_pr({PATH: PLAN})
    pr = await repo.open_pr(BUILT)
    await pr.ci("tests", None)
    await pr.comment("/finalize #1")
    check = pr.check_named("Plan Panel / finalize")
    assert (check.conclusion, check.title) == ("neutral", "WAITING FOR CI: 2 of 2 items met")


async def test_h9_a_fresh_issue_hears_the_apps_own_name(idle_stack):
    idle_stack.github.slug = "acme-reviewer"
    await idle_stack.start()
    await until_named(idle_stack)
    says(idle_stack.models, WHY)
    issue = await idle_stack.repo().open_issue("Merchants want refunds.")
    await issue.comment("@Acme-Reviewer how would you do this?")
    assert WHY in issue.last_word


async def until_named(stack):
    while not await stack.store.queue.app_name():
        await stack.settle()


async def test_h9_the_pull_requests_title_closes_no_issue(stack, models):
    stack.github.permissions["contents"] = "write"
    repo = stack.repo(files=CODE)
    drafts_and_fixes(models)
    issue = await repo.open_issue("Merchants want refunds.", title="Fix #9 for good")
    await issue.comment("/panel --from-task")
    await issue.comment("/panel apply")
    assert repo.pulls[2].title == "Plan: Fix issue #9 for good"
