"""Jobs that fail or get lost, replies that Redis never gives, outages and floods."""

import asyncio

import pytest
import structlog
from arq.constants import job_key_prefix, retry_key_prefix
from redis.asyncio import Redis
from redis.exceptions import ConnectionError

from app.jobs import run_context as work
from app.ledger.ledger import Address
from app.ledger.runs import ReviewRequest
from app.publish.report import Report
from app.store.counters import Counters
from app.store.ledgers import UNFINISHED, Ledgers
from app.store.queue import SLOW
from app.store.spending import Balance
from app.worker import catalogue, recovery
from handlers.requests import Repo
from tests.support.plans import FLAW, PATH, REFUNDS, variant
from tests.support.processes import drained, markers
from tests.support.script import blocker, dilemma
from tests.support.stack import until

ADDRESS = Address(repo=Repo(id=1, name="acme/shop", installation=1, default_branch="main"), number=1)


async def broken(*_):
    raise TimeoutError(FLAW)


async def test_a_run_that_always_fails_ends_with_a_way_out(stack, repo, monkeypatch):
    stack.expects_faults = True
    with monkeypatch.context() as patch, structlog.testing.capture_logs() as logs:
        patch.setitem(catalogue.RUNS, ReviewRequest, broken)
        pr = await repo.open_pr({PATH: REFUNDS})
    assert pr.check.conclusion == "action_required" and "Re-run" in pr.check.summary
    assert [line["event"] for line in logs].count("job failed") == recovery.MOST_FAILURES
    assert "key" not in {word for line in logs for word in str(line).split()}
    await pr.rerun()
    assert pr.check.conclusion == "success"


async def test_a_command_that_always_fails_says_so_even_on_an_unseen_pull_request(stack, repo, github, monkeypatch):
    stack.expects_faults = True
    monkeypatch.setitem(catalogue.COMMANDS, "help", broken)
    with github.held():
        pr = repo.raw.open_pr({PATH: REFUNDS})
    pr.comment("/panel help")
    await drained(stack)
    assert pr.check.conclusion == "action_required"
    assert any("failed on an internal error" in comment.body for comment in pr.comments)


async def test_a_report_that_cannot_be_written_still_leaves_the_right_conclusion(stack, repo, models, monkeypatch):
    stack.expects_faults = True
    models.finds(blocker(FLAW))
    models.hold()
    pr = await repo.open_pr({PATH: REFUNDS})
    monkeypatch.setattr(Report, "check", lambda _: 1 / 0)
    models.release()
    await drained(stack)
    assert (pr.check.conclusion, await stack.connection.redis.zcard(UNFINISHED)) == ("failure", 0)


async def interrupted_run(stack, repo):
    stack.models.hold()
    pr = await repo.open_pr({PATH: REFUNDS})
    await until(lambda: stack.models.requests)
    await stack.stop()
    stack.models.release()
    return pr, f"run:{(await stack.ledger(pr)).runs[0].id}"


async def test_a_run_that_keeps_killing_its_worker_is_given_up(stack, repo, models):
    pr, job = await interrupted_run(stack, repo)
    await stack.connection.redis.set(retry_key_prefix + job, recovery.MOST_ATTEMPTS)
    await stack.start()
    await drained(stack)
    assert (pr.check.conclusion, models.asked("judge")) == ("action_required", [])


async def test_the_sweeper_finishes_a_check_whose_job_was_lost(stack, repo):
    pr, job = await interrupted_run(stack, repo)
    redis = stack.connection.redis
    await redis.delete(job_key_prefix + job, SLOW, "pp:turn:sweep")
    await redis.zadd(UNFINISHED, {f"{repo.id}:{pr.number}": 1}, xx=True)  # a while ago
    await stack.start()
    await until(lambda: pr.check.conclusion == "success")
    await drained(stack)
    assert await redis.zcard(UNFINISHED) == 0


def lose_next_reply(monkeypatch, meanwhile=None):
    send = Redis.execute_command

    async def without_reply(redis, *args, **options):
        reply = await send(redis, *args, **options)
        if args[0] != "EVALSHA":
            return reply
        monkeypatch.setattr(Redis, "execute_command", send)
        if meanwhile:
            await meanwhile()
        raise ConnectionError

    monkeypatch.setattr(Redis, "execute_command", without_reply)


async def test_a_change_whose_reply_from_redis_is_lost_is_made_once(idle_stack, monkeypatch):
    ledgers = idle_stack.store.ledgers
    lose_next_reply(monkeypatch, lambda: ledgers.update(ADDRESS, lambda ledger: ledger.log("second", "came between")))
    await ledgers.update(ADDRESS, lambda ledger: ledger.log("first", "was not answered"))
    assert [entry.who for entry in (await ledgers.load(ADDRESS)).trail] == ["first", "second"]


async def test_a_bill_whose_reply_from_redis_is_lost_counts_once(idle_stack, monkeypatch):
    lose_next_reply(monkeypatch)
    await idle_stack.store.spending.settle(ADDRESS, "run", outstanding=0, spent=2)
    assert await idle_stack.store.spending.spent(ADDRESS) == Balance(2, 2)


async def test_money_reserved_by_a_run_that_is_gone_is_free_again(idle_stack):
    spending, limits = idle_stack.store.spending, Balance(pull=10, month=10)
    await idle_stack.connection.redis.set(f"{job_key_prefix}run:first", "{}")
    assert await spending.reserve(ADDRESS, "first", 8, limits) == ""
    assert await spending.reserve(ADDRESS, "second", 8, limits) == "busy"
    await idle_stack.connection.redis.delete(f"{job_key_prefix}run:first")
    assert await spending.reserve(ADDRESS, "second", 8, limits) == ""


async def test_d9_a_flood_starves_neither_another_repository_nor_a_tick(idle_stack):
    stack, models, go_on = idle_stack, idle_stack.models, asyncio.Event()
    await stack.start(PLAN_PANEL_WORKER_RUNS="6", PLAN_PANEL_INSTALLATION_RUNS="4")
    busy, quiet = stack.repo(), stack.repo("acme/quiet")
    models.finds(blocker(FLAW))
    models.judges(decisions=[dilemma(FLAW, ["N1"])])
    deciding = await busy.open_pr({PATH: REFUNDS})

    async def slow_for_the_flood(request):
        if "proposal number" in request.text:
            await go_on.wait()

    models.answers("scoper", slow_for_the_flood)
    flood = [busy.raw.open_pr({f"docs/rfc/{n}.md": variant(n)}) for n in range(12)]
    await until(lambda: all(pr.check for pr in flood))
    deciding.raw.tick(deciding.board("D1"), "B")
    code, elsewhere = busy.raw.open_pr({"src/app.py": "pass\n"}), quiet.raw.open_pr({PATH: REFUNDS})
    await until(lambda: deciding.check.conclusion == "success" and code.check and elsewhere.reviews)
    assert {pr.check.conclusion for pr in flood} == {None}


async def test_d9_the_months_budget_holds_under_concurrency(idle_stack):
    stack, models, month = idle_stack, idle_stack.models, 1.5
    await stack.start(PLAN_PANEL_MONTH_BUDGET=str(month), PLAN_PANEL_INSTALLATION_RUNS="50")
    models.answers("judge", {"confidence": 0.9, "summary": "It is sound. " * 3000})
    repo = stack.repo()
    prs = [repo.raw.open_pr({f"docs/rfc/{n}.md": variant(n)}) for n in range(12)]
    await stack.settle()
    assert {pr.check.conclusion for pr in prs} == {"success", "action_required"}
    billed = sum(request.usd for request in models.requests)
    assert billed <= month
    assert (await stack.store.spending.spent((await stack.ledger(prs[0])).address)).month == pytest.approx(billed)


async def test_d12_a_review_resumes_by_itself_when_the_provider_is_back(idle_stack):
    stack, models = idle_stack, idle_stack.models
    await stack.start(PLAN_PANEL_RETRY_SECONDS="0.1")
    models.server.down.add("anthropic")
    repo = stack.repo()
    pr = repo.raw.open_pr({PATH: REFUNDS})
    await until(lambda: [run.conclusion for run in repo.check_runs.values()].count("action_required") >= 2)
    assert (await stack.ledger(pr)).plans[PATH].retries >= 2  # each wait is twice the last
    models.server.down.clear()
    await drained(stack)
    assert (pr.check.conclusion, markers(pr)) == ("success", {"summary": 1})


async def test_d12_a_review_resumes_by_itself_when_the_budget_resets(idle_stack):
    stack = idle_stack
    await stack.start(PLAN_PANEL_RETRY_SECONDS="0.1")
    repo = stack.repo()
    last_month = Address(repo=ADDRESS.repo.model_copy(update={"installation": repo.installation.id}), number=1)
    await stack.store.spending.settle(last_month, "earlier", outstanding=0, spent=200)
    pr = repo.raw.open_pr({PATH: REFUNDS})
    await until(lambda: any("a month is used up" in run.summary for run in repo.check_log))
    assert stack.models.requests == []
    await stack.connection.redis.delete(*await stack.connection.redis.keys("pp:spent:*"))
    await drained(stack)
    assert pr.check.conclusion == "success"


async def test_a_run_that_is_slow_to_end_is_not_taken_for_a_cancelled_one(stack, repo, monkeypatch):
    looks, revision, add = [], Ledgers.revision, Counters.add

    def noted(ledgers, address):
        looks.append(address)
        return revision(ledgers, address)

    async def add_after_two_looks(counters, counts):
        if counts[0][1].get("result") == "PASS":
            looks.clear()
            await until(lambda: len(looks) >= 2)
        await add(counters, counts)

    monkeypatch.setattr(work, "WATCH_SECONDS", (0.02, 0.02))
    monkeypatch.setattr(Ledgers, "revision", noted)
    monkeypatch.setattr(Counters, "add", add_after_two_looks)
    stack.models.finds()
    await repo.open_pr({PATH: REFUNDS})
    assert [labels["result"] for name, labels, _ in await stack.store.counters.totals() if name == "runs"] == ["PASS"]
