"""Commands after a mention, near misses, ids that a thread supplies, and what cannot work: H5 and H6."""

import pytest

from app.archive import lessons
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, WEAK
from tests.support.script import blocker, dilemma


@pytest.fixture
async def pr(repo, models):
    models.finds(blocker(FLAW))
    return await repo.open_pr({PATH: REFUNDS})


async def test_h5_a_mention_or_a_near_miss_does_it_or_names_the_command(repo, models):
    pr = await repo.open_pr({PATH: REFUNDS}, draft=True)
    for words in ("@coderabbitai review", "@dependabot cancel?", "@other /panel", "/plan", "/review", "/stack"):
        await pr.comment(words)
    assert pr.posts == []
    for words, reply in [
        ("@plan-panel help", "| Command | What it does |"),
        ("/pannel help", "Use `/panel help`"),
        ("@plan-panel", "| Command | What it does |"),
        ("/chalenge", "/challenge"),
    ]:
        await pr.comment(words)
        assert reply in pr.last_word
    assert (len(pr.posts), models.requests) == (4, [])

    await pr.comment("@plan-panel review")
    assert pr.check.conclusion == "success"
    await pr.comment("@plan-panel /panel")
    assert "Nothing has changed" in pr.last_word


async def test_h6_a_thread_names_the_finding_and_a_dismissal_can_be_undone(pr, repo, stack):
    thread = pr.thread("F1")
    twin = await repo.open_pr({PATH: REFUNDS, "a.py": "pass\n"})
    await pr.reply(thread, "/panel dismiss Out of scope")
    assert (pr.check.conclusion, twin.check.conclusion) == ("success", "success")

    await pr.comment("/panel reopen F1", by="author")
    assert (pr.check.conclusion, twin.check.conclusion) == ("failure", "failure")
    assert "is open again" in pr.replies(thread)[-1]
    [lesson] = lessons(await stack.store.archive(repo.id).feedback())
    assert lesson.startswith("reopened")

    await pr.reply(thread, "/panel reopen")
    assert "F1 is open already" in pr.last_word


async def test_h6_a_decisions_thread_names_the_decision_and_one_line_may_settle_two(repo, stack, models):
    models.judges(decisions=[dilemma(FLAW, question="Which key?"), dilemma(WEAK, question="Which fake?")])
    models.finds(blocker(FLAW))
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.reply(pr.board("D2"), "/panel dismiss Out of scope")
    assert "not a finding's thread" in pr.last_word
    await pr.reply(pr.board("D2"), "/panel decide B")
    assert [each.choice and each.choice.letter for each in (await stack.ledger(pr)).decisions] == [None, "B"]

    await pr.comment("/panel decide D1 B, D2 A")
    choices = [(each.choice.letter, each.choice.act.why) for each in (await stack.ledger(pr)).decisions]
    assert choices == [("B", ""), ("A", "")]


async def test_a_merged_pull_request_takes_no_waiver(pr, stack):
    await pr.merge()
    for words in ("/panel dismiss F1 Out of scope", "/panel override Agreed"):
        await pr.comment(words)
        assert "merged or closed" in pr.last_word
    [plan] = (await stack.ledger(pr)).files
    assert (plan.findings[0].status, plan.override) == ("open", None)


@pytest.mark.parametrize(("contents", "offered"), [("read", False), ("write", True)])
async def test_apply_is_offered_only_where_it_can_work(stack, models, contents, offered):
    stack.github.permissions["contents"] = contents
    models.finds(blocker(FLAW))
    models.judges(decisions=[dilemma(FLAW, ["N1"], rewrite=FIX)])
    pr = await stack.repo().open_pr({PATH: REFUNDS})
    await pr.reply(pr.board("D1"), "B")
    await pr.comment("/panel help")
    assert ["/panel apply" in each for each in (pr.replies(pr.board("D1"))[0], pr.last_word)] == [offered, offered]
