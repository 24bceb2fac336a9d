"""Replies by e-mail, and talk about commands, through the service."""

import pytest

from tests.support.drafting import TASK, asks_first
from tests.support.mail import mailed
from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.script import blocker, dilemma, section


@pytest.fixture
async def pr(repo, models):
    models.finds(blocker(FLAW))
    models.judges(decisions=[dilemma(FLAW, ["N1"])])
    return await repo.open_pr({PATH: REFUNDS})


async def test_e4_a_mailed_no_does_not_override_and_a_mailed_letter_decides(stack, pr):
    posts = len(pr.posts)
    await pr.comment(mailed("No, fix F1 first.", "/panel override hurry"))
    assert (pr.check.conclusion, len(pr.posts)) == ("failure", posts)
    await pr.comment(mailed("B", "/panel override hurry", signature="Thanks,\nSam"))
    assert (await stack.ledger(pr)).decision("D1").choice.letter == "B"
    assert pr.check.title == "PASS: blocker F1 settled by maintainer"


async def test_e4_a_question_about_an_override_gets_one_reply(pr):
    posts = len(pr.posts)
    await pr.comment("/panel override? Should we?")
    assert (pr.check.conclusion, len(pr.posts)) == ("failure", posts + 1)
    assert "did nothing" in pr.last_word


async def test_e4_only_the_writers_words_answer_a_question(repo, models):
    asks_first(models, "How long are refunds kept?")
    pr = await repo.open_pr({"src/a.py": "pass\n"})
    await pr.comment(f"/panel --from-task {TASK}")
    await pr.comment(mailed("", "How long are refunds kept?", signature="Sent from my iPhone"))
    await pr.comment(mailed("Seven years.", "How long are refunds kept?", signature="Sent from my iPhone"))
    answers = str(section(models.asked("planner")[-1], "answers"))
    assert "Seven years." in answers and "iPhone" not in answers and "From:" not in answers


async def test_e4_a_refused_override_can_be_given_in_the_form_that_the_reply_shows(pr):
    await pr.comment("/panel override denied. Fix F1 first.")
    assert pr.check.conclusion == "failure"
    assert '/panel override "REASON"' in pr.last_word
    await pr.comment('/panel override "denied by the vendor, so we ship without it"')
    assert pr.check.conclusion == "success"


async def test_e4_a_letter_above_a_name_is_a_choice_or_gets_a_reply(pr):
    await pr.comment("B\n\nSam Reyes\nOn second thoughts, do not count this.")
    assert pr.check.conclusion == "failure"
    assert "chose nothing" in pr.last_word
    await pr.comment("B\n\nSam Reyes\nI speak only for myself.")
    assert pr.check.conclusion == "success"
