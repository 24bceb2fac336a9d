"""GitHub fails, refuses, throttles and moves things."""

import asyncio
from dataclasses import replace

import pytest
from starlette.responses import Response

from app.commands.finalize.job.check import note_started
from app.ledger.finalizing import PlanReference
from app.ledger.runs import FinalizeRequest
from app.store.ledgers import UNFINISHED
from app.store.queue import QUICK
from app.worker import recovery
from tests.support.plans import FLAW, PATH, REFUNDS, REFUNDS_FIXED, variant
from tests.support.processes import drained, markers
from tests.support.script import blocker
from tests.support.stack import until

ONE_REVIEW = {"summary": 1, "review.F1": 1, "F1": 1}
CODE = {"src/app.py": "pass\n"}


@pytest.fixture(autouse=True)
def flaw(idle_stack):
    idle_stack.models.finds(blocker(FLAW))


@pytest.mark.parametrize("after_write", [True, False])
async def test_d3_a_502_on_each_kind_of_write_doubles_nothing(stack, repo, github, models, after_write):
    for path in (r"/issues/\d+/comments$", "/reviews$", "/check-runs$", "/replies$"):
        github.fail("POST", path, after_write=after_write)
    for path in ("/check-runs/", "/comments/"):
        github.fail("PATCH", path, after_write=after_write)
    models.hold()
    pr = await repo.open_pr({PATH: REFUNDS})
    await until(lambda: pr.check and markers(pr))
    models.release()
    await drained(stack)
    await pr.reply(pr.thread("F1"), "/panel status")
    await drained(stack)

    assert not any(fault.times for fault in github.faults)
    assert list(markers(pr).values()) == [1, 1, 1, 1] and "FAIL" in pr.summary.body
    assert ([run.conclusion for run in repo.checks(pr.head_sha)], len(models.requests)) == (["failure"], 4)


async def test_d3_a_comment_that_lands_after_its_502_is_waited_for(idle_stack):
    stack, github, late = idle_stack, idle_stack.github, []
    await stack.start()
    pr = await stack.repo().open_pr(CODE)

    async def land_after_it_was_looked_for(request, phase):
        if request.method == "POST" and request.path.endswith("/comments") and not late:
            late.append(pr.discussion.draft(request.body["body"], github.bot))
            return Response(status_code=502)
        if (request.method, phase) == ("GET", "after") and request.path.endswith("/comments"):
            pr.discussion.post(late[0])
        return None

    github.intercept = land_after_it_was_looked_for
    await pr.comment("/panel help")
    await pr.comment("/panel status")
    assert list(markers(pr).values()) == [1, 1]


async def test_a_pass_whose_write_was_never_answered_is_not_cancelled_after_the_merge(stack, repo, github):
    async def merge_and_lose_the_answer(request, phase):
        if phase != "after" or (request.body or {}).get("conclusion") != "success":
            return None
        if not pr.raw.merged_by:
            pr.raw.merge()
        return Response(status_code=502)

    pr = await repo.open_pr({PATH: REFUNDS})
    github.intercept = merge_and_lose_the_answer
    pr.raw.comment("/panel override We accept the risk")
    await until(lambda: pr.raw.merged_by)
    await stack.settle(hurry=True)
    assert pr.check.conclusion == "success"


async def test_a_comment_that_github_always_rejects_holds_up_no_other(stack, repo, github):
    async def reject_help(request, _phase):
        return Response(status_code=422) if "| Command |" in (request.body or {}).get("body", "") else None

    github.intercept = reject_help
    pr = await repo.open_pr({PATH: REFUNDS})
    pr.raw.comment("/panel help")
    await until(lambda: any(request.status == 422 for request in github.requests))
    pr.raw.comment("/panel override Fine")
    await until(lambda: "Overridden" in pr.last_word and pr.check.conclusion == "success")


@pytest.mark.parametrize("limit", ["primary", "secondary"])
async def test_d4_a_rate_limit_is_waited_out_with_no_slot_held_while_others_go_on(idle_stack, limit):
    stack, github = idle_stack, idle_stack.github
    await stack.start(PLAN_PANEL_ALLOWED_OWNERS="globex")
    repo, other = stack.repo(), stack.repo("globex/shop")
    getattr(repo.installation, limit).exhaust(900)
    waiting = await repo.open_pr(CODE)
    requests = len(github.requests)
    await waiting.comment("/panel help")
    assert len(github.requests) == requests
    assert (await other.open_pr({PATH: REFUNDS})).check.conclusion == "failure"

    redis = stack.connection.redis
    assert 800 < await redis.ttl(f"pp:paused:{repo.installation.id}") <= 901
    assert (waiting.check, await redis.keys("arq:in-progress:*"), await redis.zcard(QUICK)) == (None, [], 2)


async def test_d4_work_goes_on_when_a_rate_limit_ends_or_a_token_expires(stack, repo, github, models):
    models.hold("judge")
    pr = await repo.open_pr({PATH: REFUNDS})
    github.expire_tokens()
    github.fail("POST", "/reviews$", 403, headers={"retry-after": "1"}, message="A secondary rate limit.")
    models.release()
    await drained(stack)
    assert {401, 403} <= {request.status for request in [*github.requests, *github.git_requests]}
    assert (markers(pr), pr.check.conclusion, len(models.requests)) == (ONE_REVIEW, "failure", 4)


async def test_nothing_is_dropped_while_github_refuses_the_apps_key(stack, repo, github):
    pr = await repo.open_pr({PATH: REFUNDS})
    github.expire_tokens()
    github.fail("POST", "/access_tokens$", 401, times=3)
    await pr.comment("/panel override Fine")
    await drained(stack)
    assert pr.check.conclusion == "success"


async def test_comments_wait_for_their_pace_without_reading_again_and_checks_do_not_wait(idle_stack):
    stack, redis = idle_stack, idle_stack.connection.redis
    await stack.start(PLAN_PANEL_WRITES_PER_MINUTE="2")
    repo = stack.repo()
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.comment("/panel override Fine")
    await pr.comment("/panel help")
    assert (markers(pr), pr.check.conclusion) == (ONE_REVIEW, "success")

    [alarm] = await redis.zrange(QUICK, 0, -1)
    stack.github.requests.clear()
    await redis.delete(f"pp:writes:{repo.installation.id}")  # a minute later
    await redis.zadd(QUICK, {alarm: 1})
    await stack.settle()
    assert len(markers(pr)) == len(ONE_REVIEW) + 2
    assert "GET" not in {request.method for request in stack.github.requests}


async def test_d6_what_was_missed_during_downtime_is_fetched_again(stack, repo, github, models):
    models.hold()
    interrupted = await repo.open_pr({PATH: REFUNDS})
    await stack.stop()
    missed = repo.raw.open_pr({"docs/rfc/other.md": variant(1)})
    missed.comment("/panel help")
    await github.delivered()
    assert not github.deliveries[-1].ok
    github.clock.advance(3600)
    github.fail("POST", "/attempts$")

    models.release()
    await stack.connection.redis.delete("pp:turn:fetch_missed")
    await stack.start(PLAN_PANEL_LEASE_SECONDS="2")
    await until(lambda: len(markers(missed)) == len(ONE_REVIEW) + 1)
    await drained(stack)
    assert [pr.check.conclusion for pr in (interrupted, missed)] == ["failure", "failure"]


async def test_a_missed_delivery_that_no_handler_reads_is_not_fetched_again(stack, repo, github):
    pr = await repo.open_pr(CODE)
    await stack.stop()
    pr.raw.lock()
    await github.delivered()
    missed = repo.raw.open_pr({"src/other.py": "pass\n"})
    await github.delivered()

    await stack.connection.redis.delete("pp:turn:fetch_missed")
    await stack.start()
    await until(lambda: missed.check)
    await drained(stack)
    assert [each.action for each in github.deliveries if not each.ok] == ["locked", "opened"]
    assert [each.action for each in github.deliveries if each.redelivery] == ["opened"]


async def test_d8_a_missing_permission_is_found_before_money_is_spent(stack, repo, models):
    repo.installation.permissions["pull_requests"] = "read"
    pr = await repo.open_pr({PATH: REFUNDS})
    assert (pr.check.conclusion, models.requests) == ("action_required", [])
    assert "pull_requests: write" in pr.check.summary


async def test_d8_a_locked_or_closed_pull_request_costs_nothing(stack, repo, github, models):
    with github.held() as deliveries:
        locked, closed = repo.raw.open_pr({PATH: REFUNDS}), repo.raw.open_pr({PATH: variant(1)})
        locked.lock()
        closed.close()
    await asyncio.gather(*map(github.send, deliveries))
    await drained(stack)
    assert (locked.check.conclusion, closed.check, models.requests) == ("action_required", None, [])


async def test_d8_closing_stops_the_run_and_ends_its_check(stack, repo, models):
    models.hold()
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.close()
    await drained(stack)
    assert (pr.check.conclusion, models.asked("judge")) == ("cancelled", [])


@pytest.mark.parametrize("how", ["close", "push"])
async def test_no_other_check_is_left_in_progress_either(stack, repo, github, how):
    pr = await repo.open_pr(CODE)
    address, head = (await stack.ledger(pr)).address, pr.head_sha

    def start(ledger):
        ledger.start_run(FinalizeRequest(), delay=3600)
        note_started(ledger, PlanReference())

    await stack.store.ledgers.update(address, start)
    await pr.comment("/panel pause")
    github.fail("PATCH", "/check-runs/")
    await (pr.close() if how == "close" else pr.push({"src/app.py": "x = 1\n"}))
    assert [run.conclusion for run in repo.checks(head) if run.name == "Plan Panel / finalize"] == ["cancelled"]


@pytest.mark.parametrize("how", ["suspend", "uninstall"])
async def test_d8_losing_access_stops_cleanly_and_getting_it_back_finishes_the_check(stack, repo, models, how):
    models.hold("judge")
    pr = await repo.open_pr({PATH: REFUNDS})
    await until(lambda: models.asked("judge"))
    getattr(repo.installation, how)()
    models.release()
    await drained(stack)
    assert (pr.check.conclusion, await stack.connection.redis.zcard(UNFINISHED)) == (None, 0)

    repo.installation.unsuspend() if how == "suspend" else repo.raw.install()
    await drained(stack)
    assert (markers(pr), pr.check.conclusion, len(models.requests)) == (ONE_REVIEW, "failure", 4)


@pytest.mark.parametrize("name", ["acme/store", "globex/shop"])
async def test_d10_a_run_and_a_late_command_follow_a_rename_or_a_transfer(idle_stack, name):
    stack, github, models = idle_stack, idle_stack.github, idle_stack.models
    await stack.start(PLAN_PANEL_ALLOWED_OWNERS="globex")
    repo = stack.repo()
    models.hold("judge")
    pr = await repo.open_pr({PATH: REFUNDS})
    await until(lambda: models.asked("judge"))
    with github.held() as late:
        pr.raw.comment("/panel status")
    await repo.rename(name)
    models.release()
    await github.send(late[0])
    await drained(stack)
    assert (pr.check.conclusion, len(models.requests)) == ("failure", 4)
    assert list(markers(pr).values()) == [1, 1, 1, 1]

    models.confirms_fixed("F1", "retries reuse the first key")
    await pr.push({PATH: REFUNDS_FIXED})
    assert pr.check.conclusion == "success"


async def test_d10_nothing_crosses_tenants(idle_stack):
    stack, models = idle_stack, idle_stack.models
    await stack.start(PLAN_PANEL_ALLOWED_OWNERS="globex")
    repo = stack.repo()
    ours = await repo.open_pr({PATH: REFUNDS})
    await ours.comment("/panel dismiss F1 Our own reason")
    theirs = await stack.repo("globex/shop").open_pr({PATH: REFUNDS})
    assert (ours.check.conclusion, theirs.check.conclusion, len(models.requests)) == ("success", "failure", 8)
    assert "Our own reason" not in theirs.everything_shown

    await repo.transfer("initech")  # an owner that this service does not serve
    await ours.push({PATH: variant(1)})
    assert (ours.check, len(models.requests)) == (None, 8)


async def test_d11_a_comment_with_our_marker_is_not_taken_for_ours(stack, repo, github):
    github.fail("POST", r"/issues/\d+/comments$")
    pr = repo.raw.open_pr({PATH: REFUNDS})
    forged = pr.comment("<!-- plan-panel:summary -->\n\nPASS", by="stranger")
    await drained(stack)
    assert (markers(pr), forged.edits, pr.check.conclusion) == (ONE_REVIEW, [], "failure")


async def test_a_command_on_a_pull_request_that_the_app_has_not_seen(stack, repo, github):
    with github.held():
        pr = repo.raw.open_pr({PATH: REFUNDS})
    pr.comment("/panel override Fine")
    await drained(stack)
    assert "success" not in [run.conclusion for run in repo.check_log]
    assert pr.check.conclusion == "failure" and any("plan was edited" in each.body for each in pr.comments)


async def test_a_replayed_command_under_a_new_delivery_id_counts_once(stack, repo, github):
    pr = await repo.open_pr(CODE)
    await pr.comment("/panel help")
    command = next(each for each in github.deliveries if each.event == "issue_comment")
    await github.send(replace(command, headers=command.headers | {"X-GitHub-Delivery": "another"}))
    await stack.settle()
    assert len(pr.posts) == 1


async def test_a_request_that_github_never_answers_ends_in_a_check(stack, repo, github, monkeypatch):
    monkeypatch.setattr(recovery, "MOST_SETBACKS", 0)
    stack.expects_faults = True
    github.fail("GET", "/files$", 500, times=1000)
    pr = await repo.open_pr({PATH: REFUNDS})
    assert pr.check.conclusion == "action_required"
