"""An override can be taken back, and then holds nowhere."""

import pytest

from app.pulls import changed_plans
from tests.support.plans import FLAW, PATH, REFUNDS, variant
from tests.support.script import blocker
from tests.support.talking import hears

SLIP = "/panel override slow today"
UNDO = "/panel reopen override"
CODE = {"src/a.py": "pass\n"}


@pytest.fixture(autouse=True)
def flawed(models):
    models.finds(blocker(FLAW))


@pytest.fixture
async def pr(repo):
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.comment(SLIP)
    assert pr.check.conclusion == "success"
    return pr


def conclusions(*pulls):
    return [each.check.conclusion for each in pulls]


async def held_back(stack, pr, body):
    """Comments, and returns the delivery that GitHub has yet to make."""
    with stack.github.held() as deliveries:
        pr.raw.comment(body)
    return deliveries.pop()


async def test_any_writer_takes_it_back_and_everything_follows(stack, repo, pr, models):
    assert pr.last_word.endswith("`/panel reopen override` takes the override back.")
    queued = await pr.enqueue()
    models.requests.clear()
    await pr.comment(UNDO, by="stranger")
    assert (pr.check.conclusion, repo.checks(queued)[-1].conclusion) == ("success", "success")

    await pr.comment("/panel override undo: it was a remark", by="author")
    assert (pr.check.title, repo.checks(queued)[-1].conclusion, models.requests) == ("FAIL: 1 blocker", "failure", [])
    assert "author took back the override by maintainer" in pr.last_word and "blocker F1" in pr.last_word
    assert "**Override taken back by author**: it was a remark" in pr.summary.body
    assert "Overridden" not in pr.summary.body
    entry = (await stack.ledger(pr)).trail[-1]
    assert (entry.who, entry.what, entry.why) == ("author", "took back the override", "it was a remark")

    await pr.comment("/panel reopen")
    assert "no override here" in pr.last_word


async def test_a_second_delivery_of_either_command_changes_nothing(stack, pr):
    async def again(words):
        comments = [each for each in stack.github.deliveries if each.event == "issue_comment"]
        posts = len(pr.posts)
        stack.github.post_later(next(each for each in comments if each.payload["comment"]["body"] == words))
        await stack.settle()
        assert len(pr.posts) == posts

    await pr.comment(UNDO)
    await again(SLIP)
    assert pr.check.conclusion == "failure"
    await pr.comment(SLIP)
    await again(UNDO)
    assert pr.check.conclusion == "success" and "taken back" not in pr.summary.body


@pytest.mark.parametrize(
    ("late", "then", "conclusion", "said"),
    [(SLIP, UNDO, "failure", "a later comment takes it back"), (UNDO, SLIP, "success", "The override stands")],
)
async def test_the_last_word_counts_though_an_earlier_one_arrives_after_it(stack, repo, late, then, conclusion, said):
    pr = await repo.open_pr({PATH: REFUNDS})
    delivery = await held_back(stack, pr, late)
    await pr.comment(then)
    stack.github.post_later(delivery)
    await stack.settle()
    assert pr.check.conclusion == conclusion and said in pr.last_word


async def test_it_follows_the_text_both_ways_and_a_new_override_does_too(repo, pr):
    stacked = await repo.open_pr(CODE, head_sha=pr.head_sha)
    await pr.comment("/panel override Said twice", by="second")
    await stacked.comment("/panel unoverride")
    assert conclusions(pr, stacked) == ["failure", "failure"]
    assert "Override taken back by maintainer" in pr.summary.body
    await pr.comment(SLIP)
    assert conclusions(pr, stacked) == ["success", "success"]


async def test_no_copy_brings_it_back(repo, pr):
    await pr.close()
    await pr.comment(UNDO)
    assert "Ask again if it is reopened" in pr.last_word
    second = await repo.open_pr({PATH: REFUNDS} | CODE)
    await second.comment("/panel cancel override")
    await second.push({PATH: variant(1)})
    await second.push({PATH: REFUNDS})
    third = await repo.open_pr({PATH: REFUNDS, "NOTES": "A commit of its own\n"})
    await pr.reopen()
    assert conclusions(pr, second, third) == ["failure"] * 3


async def test_after_a_merge_it_is_too_late_there_but_not_in_the_release(repo):
    async def merge(text, *comments):
        pr = await repo.open_pr({PATH: text}, base="develop")
        for comment in comments:
            await pr.comment(comment)
        await pr.merge()
        return pr

    first = await merge(REFUNDS, SLIP)
    await first.comment(UNDO)
    assert "It is too late" in first.last_word and first.check.conclusion == "success"

    # What is taken back here is the edit's own override.
    edited = REFUNDS.replace("twenty merchants", "twenty retailers")
    await merge(edited, "/panel override A slip", UNDO)
    release = await repo.open_pr(head_sha=repo.branches["develop"], by="second")
    await release.rerun()
    assert release.check.conclusion == "success"

    await release.comment(UNDO)
    assert release.check.conclusion == "failure"
    await release.close()
    await merge(edited.replace("A daily job", "A nightly job"))
    assert (await repo.open_pr(head_sha=repo.branches["develop"])).check.conclusion == "failure"


async def test_a_plan_that_the_override_spared_a_review_gets_one(repo):
    pr = await repo.open_pr({PATH: REFUNDS}, draft=True)
    await pr.comment(SLIP)
    await pr.ready()
    assert pr.check.conclusion == "success"
    await pr.comment(UNDO)
    assert pr.check.title == "FAIL: 1 blocker"


async def test_a_pull_request_with_too_many_plans_is_held_again_in_the_queue_too(repo, monkeypatch):
    monkeypatch.setattr(changed_plans, "MOST_PLAN_FILES", 0)
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.comment(SLIP)
    queued = await pr.enqueue()
    assert repo.checks(queued)[-1].conclusion == "success"
    await pr.comment(UNDO)
    assert (pr.check.conclusion, repo.checks(queued)[-1].conclusion) == ("action_required", "action_required")


async def test_whoever_comes_close_is_told_the_command(pr, models):
    await pr.reply(pr.thread("F1"), "/panel reopen")
    assert pr.last_word.endswith("F1 is open already. `/panel reopen override` takes the override back.")
    hears(models, "command", command="reopen")
    await pr.comment("@plan-panel I did not mean to let this through")
    assert "`/panel reopen override`" in pr.last_word and pr.check.conclusion == "success"
