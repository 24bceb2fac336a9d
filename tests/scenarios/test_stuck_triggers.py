"""The App notices by itself that a pull request goes round in circles."""

import time

import pytest

from app.store.queue import QUICK
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED
from tests.support.quorum import script_quorum
from tests.support.script import blocker, section

CONFIG = ".github/plan-panel.yml"


@pytest.fixture(autouse=True)
def scripted(models):
    script_quorum(models)
    models.finds(blocker(FLAW))


async def tinker(pr, *waits):
    for wait in waits:
        await pr.push({PATH: REFUNDS.replace("wait longer", f"wait {wait} seconds longer")}, f"Wait {wait} seconds")


async def fail_ci(pr, *conclusions):
    for conclusion in conclusions:
        await pr.ci("tests", conclusion, "paid twice")
        await pr.push({"refund.py": f"# after {pr.head_sha}\n"})


async def let_the_timer_run_out(stack, pr):
    def expire(ledger):
        ledger.stuck.idle_at = 1

    redis = stack.connection.redis
    timers = await redis.zrangebyscore(QUICK, (time.time() + 44 * 60) * 1000, (time.time() + 46 * 60) * 1000)
    assert timers
    await stack.store.ledgers.update((await stack.ledger(pr)).address, expire)
    await redis.zadd(QUICK, dict.fromkeys(timers, 1))
    await redis.publish(QUICK, "")  # wakes the worker
    await stack.settle()


def offers(pr):
    return [post for post in pr.marked("D") if "This looks stuck" in post.body]


async def test_a_blocker_that_survives_three_fixes_brings_one_offer(stack, repo, models):
    pr = await repo.open_pr({PATH: REFUNDS})
    await tinker(pr, 1, 2)
    assert not offers(pr)
    await tinker(pr, 3, 4)
    [offer] = offers(pr)
    assert "F1 has survived three pushes" in offer.body and not models.asked("diagnostician")

    await pr.tick(offer, "A")
    assert section(models.asked("diagnostician")[0], "findings")["F1"]["failed_fixes"] == 4
    await pr.tick(pr.board("D2"), "A")
    assert pr.check.conclusion == "failure"
    await tinker(pr, 5, 6)
    assert len(offers(pr)) == 1
    await tinker(pr, 7)
    assert len(offers(pr)) == 2


async def test_a_blocker_that_comes_back_twice_brings_an_offer_until_it_is_fixed(repo, models):
    pr = await repo.open_pr({PATH: REFUNDS})
    models.confirms_fixed("F1", FIX)
    for _ in range(2):
        assert not offers(pr)
        await pr.push({PATH: REFUNDS_FIXED})
        await pr.push({PATH: REFUNDS})
    assert "F1 has come back a second time" in offers(pr)[0].body

    await pr.push({PATH: REFUNDS_FIXED})
    assert "- [ ]" not in offers(pr)[0].body


async def test_ci_counts_only_where_config_says_so(repo):
    pr = await repo.open_pr({"refund.py": "pass\n"})
    await fail_ci(pr, "failure", "failure", "failure")
    assert pr.posts == []


async def test_a_check_that_fails_three_pushes_running_brings_an_offer(stack, models):
    stack.github.permissions["contents"] = "write"
    pr = await stack.repo(files={CONFIG: "stuck: {ci: true}"}).open_pr({"refund.py": "pass\n"})
    await fail_ci(pr, "failure", "success", "failure", "failure")
    assert not offers(pr)
    await fail_ci(pr, "failure")
    assert "`tests` has failed on three pushes running" in offers(pr)[0].body

    await pr.tick(offers(pr)[0], "B")
    await fail_ci(pr, "failure")
    await pr.comment("/panel apply")
    assert len(offers(pr)) == 1 and not models.requests
    assert "nothing to apply" in pr.last_word


@pytest.mark.parametrize(("conclusion", "offered"), [("failure", 1), ("success", 0)])
async def test_a_red_pull_request_left_alone_brings_an_offer(stack, conclusion, offered):
    pr = await stack.repo(files={CONFIG: "stuck: {idle_minutes: 45}"}).open_pr({"refund.py": "pass\n"})
    await pr.ci("tests", conclusion)
    await pr.label("anything")
    assert not offers(pr)

    await let_the_timer_run_out(stack, pr)
    assert pr.everything_shown.count("no push for 45 minutes") == offered


async def test_auto_starts_the_quorum_but_not_while_paused(stack, models):
    pr = await stack.repo(files={CONFIG: "stuck: {auto: true, ci: true}"}).open_pr({"refund.py": "pass\n"})
    await pr.comment("/panel pause")
    await fail_ci(pr, "failure", "failure", "failure")
    assert not models.requests

    await pr.comment("/panel resume")
    await fail_ci(pr, "failure")
    assert "Recommended: B" in pr.board("D1").body
    assert len(models.asked("diagnostician")) == 1 and not offers(pr)


async def test_an_outsider_cannot_spend_by_failing_or_by_ticking(stack, models):
    repo = stack.repo(files={CONFIG: "stuck: {auto: true, ci: true}"})
    pr = await repo.open_pr({"refund.py": "pass\n"}, by="outsider", fork=True)
    await fail_ci(pr, "failure", "failure", "failure")
    await pr.tick(pr.board("D1"), "A", by="outsider")
    assert not models.requests

    await pr.tick(pr.board("D1"), "A", by="maintainer")
    assert "Recommended: B" in pr.board("D2").body


async def test_an_automatic_start_keeps_to_the_budget(stack, models):
    repo = stack.repo(files={CONFIG: "stuck: {auto: true, ci: true}\nbudget: {pr: 0.05}"})
    pr = await repo.open_pr({"refund.py": "pass\n"})
    await fail_ci(pr, "failure", "failure", "failure", "failure")

    [word] = pr.posts
    assert "the budget leaves $0.05" in word.body and not models.requests
