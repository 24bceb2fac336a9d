"""The upgrade of a whole Redis: interrupted, repeated, doubled, and beside a worker of the earlier release."""

import asyncio
import json
from pathlib import Path

import pytest
from redis.asyncio import Redis

from app.migration import upgrade
from app.migration.in_redis.main import upgrade_store
from app.store.backup import record_lines
from app.store.connection import FORMAT_KEY, UPGRADING_KEY, NewerFormat
from app.store.encoding import is_plain
from app.store.keys import parse_key, repo_key
from app.store.queue import SLOW
from app.store.worker import CLAIM_PREFIX
from tests.upgrade.work_in_progress import load

FORMAT_1 = Path(__file__).with_name("in-progress-format-1.jsonl")


class CutOff(Exception):
    pass


@pytest.fixture
async def pulls(idle_stack):
    return await load(idle_stack, FORMAT_1)


@pytest.fixture
def redis(idle_stack):
    return idle_stack.connection.redis


async def dump(redis):
    return {key: await redis.dump(key) for key in await redis.keys()}


async def put_back(redis, dumped):
    await redis.flushall()
    for key, value in dumped.items():
        await redis.restore(key, 0, value)


async def contents(stack):
    """Each item as text, with whether it is upgraded and whether it expires."""
    redis = stack.connection.redis
    return {
        (line.key, name): (text, line.upgraded, await redis.ttl(line.key) > 0)
        async for line in record_lines(stack.connection)
        for name, text in line.items.items()
    }


async def test_the_record_is_compressed_and_reads_the_same(idle_stack, pulls, redis):
    store = idle_stack.store
    repo_id = pulls.blocked.repo.id

    async def read():
        ledgers = [ledger async for ledger in store.ledgers.of_repository(repo_id)]
        texts = {version: text async for version, text in store.archive(repo_id).texts.items()}
        snapshots = [await store.ledgers.snapshots(repo_id, version) for version in sorted(texts)]
        pages = [await store.shown.page(ledger.address) for ledger in ledgers]
        return ledgers, texts, snapshots, pages, await store.archive(repo_id).runs()

    before = await read()
    answers = await redis.hvals(repo_key(repo_id, "answers"))
    await upgrade_store(store)

    for ledger in before[0]:
        ledger.outbox = {}  # every post had been delivered
    assert await read() == before
    assert list(map(len, before)) == [6, 4, 4, 6, 4]
    assert sorted(await store.archive(repo_id).answers.values()) == sorted(each.decode() for each in answers)
    for kind in ("runs", "texts"):
        assert not any(map(is_plain, await redis.hvals(repo_key(repo_id, kind))))
    assert (await redis.get(FORMAT_KEY), await redis.exists(UPGRADING_KEY)) == (b"2", 0)


async def test_only_caches_are_given_an_expiry(idle_stack, pulls, redis):
    await redis.sadd(repo_key(pulls.blocked.repo.id, "head", "earlier"), pulls.blocked.number)
    await upgrade_store(idle_stack.store)

    keys = {parse_key(key.decode()): await redis.ttl(key) for key in await redis.keys("pp:repo:*")}
    expiring = {(key.kind, key.name) for key, seconds in keys.items() if seconds > 0 and key.kind != "answer"}
    finished = [pr for name, pr in vars(pulls).items() if name != "queued"]
    planless = pulls.planless
    assert expiring == {
        *(("check", f"{pr.head_sha}:Plan Panel") for pr in finished),
        ("ledger", str(planless.number)),
        ("page", str(planless.number)),
        ("head", planless.head_sha),
    }
    assert all(seconds > 0 for key, seconds in keys.items() if key.kind.startswith("answer"))
    assert "earlier" not in {key.name for key in keys}


async def test_an_upgrade_that_is_cut_off_anywhere_ends_the_same(idle_stack, pulls, redis, monkeypatch):
    original = await dump(redis)
    send = Redis.execute_command
    sent = 0
    last = None

    async def until_cut_off(*args, **options):
        nonlocal sent
        sent += 1
        if sent == last:
            raise CutOff
        return await send(*args, **options)

    monkeypatch.setattr(Redis, "execute_command", until_cut_off)
    await upgrade_store(idle_stack.store)
    commands = sent
    expected = await contents(idle_stack)

    for cut in range(1, commands - 10, 9):
        await put_back(redis, original)
        last = sent + cut
        with pytest.raises(CutOff):
            await upgrade_store(idle_stack.store)
        await upgrade_store(idle_stack.store)
        assert await contents(idle_stack) == expected, cut


async def test_two_at_once_and_once_more_end_the_same(idle_stack, pulls, redis):
    original = await dump(redis)
    await upgrade_store(idle_stack.store)
    expected = await contents(idle_stack)

    await put_back(redis, original)
    await asyncio.gather(upgrade_store(idle_stack.store), upgrade_store(idle_stack.store))
    assert await contents(idle_stack) == expected
    await redis.set(UPGRADING_KEY, 1)
    await upgrade_store(idle_stack.store)
    assert await contents(idle_stack) == expected


async def test_an_answer_that_an_old_worker_saves_as_it_stops_is_kept(idle_stack, pulls, redis):
    [job] = await redis.zrange(SLOW, 0, -1)
    await redis.set(CLAIM_PREFIX + job.decode(), "old worker")
    await redis.zadd(SLOW, {job: 2**50})
    upgrading = asyncio.create_task(upgrade_store(idle_stack.store))
    await asyncio.wait([upgrading], timeout=0.3)

    await redis.hset(repo_key(pulls.queued.repo.id, "answers"), "late", "paid for")
    await redis.zadd(SLOW, {job: 1})  # its lease has ended
    await upgrading
    assert await idle_stack.store.archive(pulls.queued.repo.id).answers.get("late") == "paid for"


async def test_a_damaged_value_stays_and_stops_nothing_else(idle_stack, pulls, redis):
    repo_id = pulls.blocked.repo.id
    await redis.hset(repo_key(repo_id, "ledger", 99), mapping={"ledger": "{", "revision": "r"})
    await redis.hset(repo_key(repo_id, "runs"), "damaged", "[")
    await upgrade_store(idle_stack.store)

    assert await redis.hget(repo_key(repo_id, "ledger", 99), "ledger") == b"{"
    assert list(filter(is_plain, await redis.hvals(repo_key(repo_id, "runs")))) == [b"["]
    assert await idle_stack.store.archive(repo_id).digests.size() == 4


async def test_a_newer_format_is_left_untouched(idle_stack, pulls, redis):
    await redis.set(FORMAT_KEY, 3)
    before = await dump(redis)
    with pytest.raises(NewerFormat):
        await upgrade_store(idle_stack.store)
    assert await dump(redis) == before


async def test_each_step_can_run_twice(idle_stack, pulls):
    upgrades = {"ledger": upgrade.ledger, "version": upgrade.snapshot, "page": upgrade.page, "runs": upgrade.run_record}
    async for line in record_lines(idle_stack.connection):
        key = parse_key(line.key)
        if key and key.kind in upgrades:
            text = line.items.get("ledger") or next(iter(line.items.values()))
            once = json.dumps(upgrades[key.kind](json.loads(text)))
            assert json.dumps(upgrades[key.kind](json.loads(once))) == once
