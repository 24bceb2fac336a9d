"""Every kind of record of format 2 opens whole, and backup, restore and purge miss none of them."""

import json
from pathlib import Path

import pytest

from app.local import folders
from app.store.backup import record_lines
from app.store.backup_file import read_lines
from app.store.keys import parse_key
from tests.support.plans import PATH
from tests.support.runner import Runner
from tests.upgrade import every_record
from tests.upgrade.redis_dump import load_key
from tests.upgrade.stored_models import MODELS, lost, reopened, stored_names

SAMPLE = Path(__file__).with_name("format-2")
BACKUP = SAMPLE / "backup.jsonl.gz"


def lines_of(name):
    return [json.loads(line) for line in (SAMPLE / name).read_text().splitlines()]


def kind_of(key, name):
    parsed = parse_key(key)
    if parsed is None or name in ("revision", "tickets"):
        return None
    return name.partition(":")[0] if parsed.kind == "notes" else parsed.kind


def items_of(lines, read):
    """Each item of a backup by its key and name. `read` gets those that a model describes."""
    items = {}
    for line in lines:
        for name, text in line.items.items():
            kind = kind_of(line.key, name)
            items[f"{line.key} {name}"] = read(kind, text) if kind in MODELS else text
    return items


def stored_items():
    return items_of(read_lines(BACKUP), lambda _, text: json.loads(text))


async def opened_items(stack):
    return items_of([line async for line in record_lines(stack.connection)], reopened)


async def expiring(redis):
    return {key for key in await redis.keys("pp:repo:*") if await redis.ttl(key) > 0}


@pytest.fixture
async def redis(idle_stack):
    for line in lines_of("redis.jsonl"):
        await load_key(idle_stack.connection.redis, line)
    return idle_stack.connection.redis


@pytest.fixture
def operator(cli, idle_stack):
    return lambda *arguments: cli(*arguments, env=idle_stack.env())


async def test_redis_opens_whole(redis, idle_stack):
    assert lost(stored_items(), await opened_items(idle_stack)) == []
    [text] = filter(None, [await redis.hget(key, "text") for key in await redis.keys("pp:organisation:[0-9]*")])
    assert lost(json.loads(text), reopened("organisation", text)) == []


async def test_queued_requests_open_whole(redis):
    payloads = [json.loads(job)["a"][1] for job in await redis.mget(await redis.keys("arq:job:*"))]
    requests = [payload["request"] for payload in payloads if "request" in payload]
    assert len({each["command"]["name"] for each in requests if "command" in each}) == 20
    assert lost(requests, [reopened("request", json.dumps(each)) for each in requests]) == []


async def test_a_restore_brings_back_every_record_and_its_expiry(redis, idle_stack, operator):
    caches = await expiring(redis)
    await redis.flushall()
    assert (await operator("runs", "restore", str(BACKUP))).status == 0
    assert lost(stored_items(), await opened_items(idle_stack)) == []
    assert await expiring(redis) == caches


async def test_the_figures_stay_the_same(redis, operator):
    stored = json.loads((SAMPLE / "stats.json").read_text())
    today = (await operator("stats", "--json")).json
    del stored["totals"]["seconds_still_blocked"]  # it grows
    for part in ("totals", "roles"):
        assert lost(stored[part], today[part]) == []


async def test_a_purge_leaves_nothing_of_the_repository_or_of_its_organisation(redis, idle_stack, operator):
    assert (await operator("runs", "purge", "acme/shop", "--yes")).status == 0
    stored = await idle_stack.everything_stored()
    assert [word for word in ("acme/shop", "Nightjar", "efund") if word in stored] == []
    assert await redis.keys("pp:repo*") == []
    assert await redis.zunion(["pp:queue:slow", "pp:unfinished", "pp:organisation:renewals"]) == []


def test_no_field_and_no_value_has_lost_its_name():
    today = stored_names()
    gone = {place: set(values) - set(today.get(place, ())) for place, values in lines_of("names.jsonl")}
    assert {place: values for place, values in gone.items() if values} == {}


async def test_run_folders_open_whole_and_carry_on(cli):
    files = dict(lines_of("run-folders.jsonl"))
    cli.write({name: text.replace("PROJECT", json.dumps(str(cli.root))[1:-1]) for name, text in files.items()})
    for folder in cli.run_folders:
        stored = json.loads((folder / "metadata.json").read_text())
        opened = folders.read_run(folder).model_dump(mode="json")
        assert lost(stored, opened | {"format": 2, "files": list(opened["artifacts"])}) == []
        for name in opened["artifacts"].keys() & MODELS:
            assert lost(json.loads((folder / name).read_text()), reopened(name, opened["artifacts"][name])) == []

    every_record.script(cli.models)
    cli.write({PATH: every_record.REFUNDS})
    [plan] = (await cli("review", PATH, "--json")).json["plans"]
    assert ([finding["status"] for finding in plan["closed"]], cli.models.requests) == (["dismissed"], [])
    assert (await cli("consult", "--approve", "--json")).json["phase"] == "design"


async def test_the_actions_memory_opens_whole_and_keeps_its_dismissal(idle_stack, tmp_path):
    memory = (SAMPLE / "action-memory").read_bytes()
    stored = memory.partition(b"\n")[2]
    assert lost(json.loads(stored), reopened("memory", stored)) == []

    runner = Runner(tmp_path, idle_stack.github, idle_stack.models)
    runner.cache.entries["plan-panel-https://github.com/acme/shop/pull/1-0-1"] = {"memory": memory}
    job = await runner.run(every_record.action_pull(idle_stack.github))
    assert (job.status, job.asked) == (0, [])
    assert "dismissed by maintainer" in job.summary
