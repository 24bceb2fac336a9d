"""What stays in Redis, what expires, and what works when it is full."""

import gzip
import json
import random
from pathlib import Path

import pytest

from app.migration.in_redis.main import upgrade_store
from app.store.keys import parse_key, repo_key
from app.store.texts import LONGEST_CHAIN
from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.script import blocker
from tests.upgrade.work_in_progress import load

CODE = {"src/a.py": "pass\n"}
FORMAT_1 = Path(__file__).parents[1] / "upgrade" / "in-progress-format-1.jsonl"


async def kinds(stack, *, expiring):
    redis = stack.connection.redis
    keys = [key for key in await redis.keys("pp:repo:*") if (await redis.ttl(key) > 0) == expiring]
    return {parse_key(key.decode()).kind for key in keys}


async def let_caches_expire(stack):
    redis = stack.connection.redis
    await redis.delete(*[key for key in await redis.keys("pp:repo:*") if await redis.ttl(key) > 0])


async def test_a_pull_request_with_no_plan_leaves_nothing_for_good(stack, repo):
    pr = await repo.open_pr(CODE)
    await pr.push({"src/b.py": "pass\n"})
    await pr.merge()
    assert await kinds(stack, expiring=False) == set()
    assert await kinds(stack, expiring=True) == {"ledger", "page", "head", "check"}


@pytest.mark.parametrize("expired", [False, True])
async def test_a_plan_that_comes_later_is_kept(stack, repo, expired):
    pr = await repo.open_pr(CODE)
    if expired:
        await let_caches_expire(stack)
    await pr.push({PATH: REFUNDS})
    assert "PASS" in pr.summary.body
    assert await kinds(stack, expiring=True) == {"answer", "check"}


async def test_whoever_an_agent_worked_for_is_still_an_author_after_the_caches_expire(stack, repo, models):
    models.finds(blocker(FLAW))
    pr = await repo.open_pr(CODE, by="agent[bot]", body="Requested by: @second")
    await let_caches_expire(stack)
    assert (await stack.ledger(pr)).requesters == {"second"}
    await pr.push({PATH: REFUNDS})
    await pr.comment("/panel dismiss F1 It is fine", by="second")
    assert pr.check.conclusion == "failure"


async def test_who_pushed_to_another_persons_pull_request_outlasts_the_caches(stack, repo):
    pr = await repo.open_pr(CODE)
    await pr.push({"notes/a.md": REFUNDS}, by="second")
    await let_caches_expire(stack)
    assert [push.who for push in (await stack.ledger(pr)).pushes] == ["second"]


async def test_a_command_keeps_a_pull_request_with_no_plan(stack, repo):
    pr = await repo.open_pr(CODE)
    await pr.comment("/panel pause")
    assert await kinds(stack, expiring=True) == {"check"}


async def test_nothing_that_matters_is_lost_with_the_caches(stack, models, failing):
    await failing.comment("/panel dismiss F2 Accepted risk")
    [run] = await stack.store.archive(failing.repo.id).runs()
    asked = len(models.requests)
    posts = len(failing.posts)
    await let_caches_expire(stack)

    await failing.push(CODE)
    assert (failing.check.conclusion, len(models.requests), len(failing.posts)) == ("failure", asked, posts)
    assert (await stack.ledger(failing)).finding("F2").status == "dismissed"
    assert await stack.store.archive(failing.repo.id).runs() == [run]
    assert REFUNDS in run.artifacts.values()
    assert len(await stack.connection.redis.keys(repo_key(failing.repo.id, "head", "*"))) == 1


async def test_a_pull_request_with_no_plan_does_not_hide_one_at_the_same_commit(stack, repo, failing):
    await repo.open_pr(base=failing.branch, head_sha=failing.head_sha)
    await let_caches_expire(stack)
    found = await stack.store.ledgers.at_head(repo.id, failing.head_sha)
    assert [ledger.address.number for ledger in found] == [failing.number]


async def test_a_check_in_progress_does_not_expire(stack, repo, models):
    models.hold()
    await repo.open_pr({PATH: REFUNDS})
    assert "check" in await kinds(stack, expiring=False)
    models.release()
    await stack.settle()
    assert "check" not in await kinds(stack, expiring=False)


async def test_each_edit_of_a_text_comes_back_exactly_and_costs_only_its_lines(idle_stack):
    dice = random.Random(1)
    texts = idle_stack.store.archive(7).texts

    def line():
        return dice.randbytes(30).hex() + dice.choice(["\n", "\r\n", "\r", "\u2028", " план\n\n", "\x0c", ""])

    lines = [line() for _ in range(2000)]
    written = {}
    for number in range(LONGEST_CHAIN + 5):
        place = dice.choice([0, len(lines) - 1, dice.randrange(len(lines))])
        lines[place : place + dice.randrange(3)] = [line() for _ in range(dice.randrange(3))]
        written[str(number)] = "".join(lines)
        await texts.keep(str(number), written[str(number)], earlier=str(number - 1))

    assert {version: text async for version, text in texts.items()} == written
    sizes = [len(stored) async for _, stored in texts.stored_items()]
    assert sum(size > 500 for size in sizes) == 2


@pytest.fixture
async def fill_up(idle_stack):
    redis = idle_stack.connection.redis
    yield lambda: redis.config_set("maxmemory", 1)
    await redis.config_set("maxmemory", 0)


@pytest.mark.parametrize("stored_format", [1, 2])
async def test_an_operator_can_list_back_up_and_purge_a_full_redis(operator, idle_stack, fill_up, stored_format):
    await load(idle_stack, FORMAT_1)
    if stored_format == 2:
        await idle_stack.start()
        await idle_stack.settle()
        await idle_stack.stop()
    redis = idle_stack.connection.redis
    await redis.delete(*await redis.keys("*:health-check"))
    await fill_up()

    assert (await operator("runs", "list", "--json")).json["total"] == 3 + stored_format
    assert "We accept it" in (await operator("runs", "show", "acme/shop#3")).out
    assert "6 pull requests" in (await operator("runs", "backup", "saved.gz")).out
    header = gzip.decompress((operator.root / "saved.gz").read_bytes()).partition(b"\n")[0]
    assert json.loads(header)["format"] == int(await redis.get("pp:format")) == stored_format
    assert (await operator("runs", "purge", "acme/shop", "--yes")).status == 0
    assert await redis.keys("pp:repo*") == []
    assert "maxmemory" in (await operator("runs", "restore", "saved.gz")).err


async def test_a_worker_that_may_not_use_channels_still_takes_jobs(idle_stack):
    redis = idle_stack.connection.redis
    await redis.execute_command("ACL", "SETUSER", "default", "resetchannels")
    try:
        await idle_stack.start()
        pr = await idle_stack.repo().open_pr({PATH: REFUNDS})
    finally:
        await redis.execute_command("ACL", "SETUSER", "default", "allchannels")
    assert pr.check.conclusion == "success"


async def test_a_backup_from_before_the_upgrade_does_not_differ_after_it(idle_stack, operator):
    await load(idle_stack, FORMAT_1)
    await operator("runs", "backup", "before.gz")
    await upgrade_store(idle_stack.store)
    restored = await operator("runs", "restore", "before.gz")
    assert restored.status == 0 and "acme/" not in restored.out + restored.err
