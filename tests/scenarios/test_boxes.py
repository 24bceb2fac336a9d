"""The boxes on show agree with the decision, and a command is confirmed where it was typed."""

import re
from datetime import UTC, datetime

import pytest

from app.ledger.decisions import Act, Decision, Option
from tests.support.plans import FLAW, PATH, REFUNDS, WEAK
from tests.support.script import blocker, dilemma, warning


@pytest.fixture(autouse=True)
def short_wait_for_a_lost_tick(monkeypatch):
    monkeypatch.setattr("app.publish.boards.DELIVERY_SECONDS", 0.3)


@pytest.fixture
async def pr(repo, models):
    models.finds(blocker(FLAW), warning(WEAK))
    models.judges(decisions=[dilemma(FLAW, ["N1"])])
    return await repo.open_pr({PATH: REFUNDS})


def boxes(pr):
    return re.findall(r"\[x\] \*\*(\w)", pr.board("D1").body)


async def picked(stack, pr):
    return sorted((await stack.ledger(pr)).decision("D1").picked)


@pytest.mark.parametrize("event", ["push", "/panel status", "Any news?"])
async def test_e18_a_tick_that_never_came_is_undone_aloud(stack, github, pr, event):
    with github.held():
        pr.raw.tick(pr.board("D1"), "A", by="author")
    await (pr.push({"src/a.py": "pass\n"}) if event == "push" else pr.comment(event))
    assert (boxes(pr), await picked(stack, pr), pr.check.conclusion) == ([], [], "failure")
    await pr.comment("/panel status")
    [notice] = pr.replies(pr.board("D1"))
    assert "box A of **D1** never reached" in notice


async def test_e18_a_lost_tick_is_not_asked_for_again_after_a_choice_in_words(github, pr):
    with github.held():
        pr.raw.tick(pr.board("D1"), "A")
    await pr.comment("/panel decide D1 B")
    notice = pr.replies(pr.board("D1"))[-1]
    assert "undone. The choice by maintainer stands: **B.**" in notice and "again" not in notice
    assert boxes(pr) == ["B"]


async def test_e18_a_lost_untick_is_undone_and_counts_if_it_comes_after_all(stack, github, pr):
    await pr.tick(pr.board("D1"), "A")
    with github.held() as late:
        pr.raw.untick(pr.board("D1"), "A")
    await pr.comment("/panel status")
    assert boxes(pr) == await picked(stack, pr) == ["A"]
    await github.send(late[0])
    await stack.settle()
    assert (boxes(pr), await picked(stack, pr), pr.check.conclusion) == ([], [], "failure")


async def test_e18_the_boxes_follow_a_command_and_go_on_from_there(stack, pr):
    board = pr.board("D1")
    await pr.tick(board, "A")
    await pr.comment("/panel decide D1 B")
    assert boxes(pr) == await picked(stack, pr) == ["B"]
    await pr.tick(board, "A")
    assert boxes(pr) == await picked(stack, pr) == ["A", "B"]
    await pr.comment("/panel decide D1 other Ask the processor")
    assert boxes(pr) == [] and "Ask the processor" in board.body
    await pr.tick(board, "B")
    assert boxes(pr) == await picked(stack, pr) == ["B"] and "Ask the processor" not in board.body
    await pr.comment("/panel decide D1 A")
    await pr.untick(board, "A")
    assert (await picked(stack, pr), pr.check.conclusion) == ([], "failure")
    assert "never reached" not in pr.everything_shown


async def test_e18_a_comment_that_replaces_another_shows_the_choice(stack, pr):
    await pr.tick(pr.board("D1"), "A")
    await pr.tick(pr.board("D1"), "B", by="stranger")
    assert len(pr.marked("D1.")) == 2 and boxes(pr) == await picked(stack, pr) == ["A"]


@pytest.mark.parametrize(
    ("command", "said"),
    [("decide D1 B", "**D1** is decided"), ("dismiss F1 Derived", "dismissed"), ("dispute F1 Derived", "withdrawn")],
)
@pytest.mark.parametrize("where", ["conversation", "another thread"])
async def test_e18_a_command_is_confirmed_where_it_was_typed(pr, models, command, said, where):
    models.answers("arbiter", {"withdraw": True, "reason": "I misread it."})
    if where == "conversation":
        await pr.comment(f"/panel {command}")
        assert said in pr.comments[-1].body
    else:
        await pr.reply(pr.thread("F2"), f"/panel {command}")
        assert said in pr.replies(pr.thread("F2"))[-1]


async def test_a_command_in_its_own_thread_is_confirmed_once(pr):
    comments = len(pr.comments)
    await pr.reply(pr.board("D1"), "/panel decide D1 B")
    await pr.reply(pr.thread("F2"), "/panel dismiss F2 Out of scope")
    assert [len(pr.replies(pr.board("D1"))), len(pr.replies(pr.thread("F2"))), len(pr.comments)] == [1, 1, comments]


async def test_a_first_review_does_not_read_its_new_boxes_back(github, pr):
    assert not [each for each in github.requests if each.method == "GET" and each.path.endswith("/1/comments")]


def test_ticks_that_were_stored_before_boxes_followed_commands_keep_their_meaning():
    at = datetime(2027, 1, 1, tzinfo=UTC)
    acts = [Act(id="1", who="sam", at=at, ticked=("A",)), Act(id="2", who="sam", at=at, board=7, ticked=("B",))]
    decision = Decision(question="Which?", options=[Option(text="One"), Option(text="Other")], acts=acts)
    assert decision.choice.letter == "B"
