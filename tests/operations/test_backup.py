"""runs backup, restore and purge."""

import gzip
import json
from pathlib import Path

import pytest

from app.sandbox.models import Failure
from app.store.encoding import pack
from app.store.queue import QUICK
from tests.support.plans import PATH, REFUNDS, variant

# Every later release must restore these, so they are never regenerated.
FORMAT_1 = Path(__file__).with_name("format-1.jsonl")
FORMAT_2 = Path(__file__).with_name("format-2.jsonl")


async def test_a_restored_service_goes_on_where_it_left_off(operator, stack, models, failing):
    await failing.comment("/panel dismiss F1 Accepted risk")
    assert "1 pull request " in (await operator("runs", "backup", "saved.gz")).out
    assert (operator.root / "saved.gz").stat().st_mode & 0o777 == 0o600
    await stack.stop()
    await stack.connection.redis.flushall()

    assert "Restored 1 pull request," in (await operator("runs", "restore", "saved.gz")).out
    assert "Restored 0 pull requests, in 0 items" in (await operator("runs", "restore", "saved.gz")).out
    asked, posts = len(models.requests), len(failing.posts)
    await stack.start()
    await failing.push({"src/other.py": "pass\n"})
    assert failing.check.conclusion == "success"
    assert (len(models.requests), len(failing.posts)) == (asked, posts)


async def test_restoring_keeps_what_is_newer_and_says_so(operator, stack, failing):
    await operator("runs", "backup", "saved.gz")
    await failing.comment("/panel dismiss F1 Accepted risk")

    restored = await operator("runs", "restore", "saved.gz")
    assert "Left as Redis has them" in restored.out
    assert "acme/shop#1" in restored.out
    assert (await stack.ledger(failing)).finding("F1").status == "dismissed"
    assert "never replaces" in (await operator("runs", "backup", "saved.gz")).err


async def test_a_large_archive_comes_back_whole(operator, idle_stack):
    texts = idle_stack.store.archive(7).texts
    for number in range(150):
        await texts.keep(str(number), f"План\u2028{number}\r\n" * 20)
    before = sorted([item async for item in texts.items()])
    await operator("runs", "backup", "saved.gz")
    await idle_stack.connection.redis.flushall()
    await operator("runs", "restore", "saved.gz")
    assert sorted([item async for item in texts.items()]) == before


@pytest.mark.parametrize("sample", [FORMAT_1, FORMAT_2], ids=lambda file: file.stem)
async def test_every_format_still_opens(operator, sample):
    operator.write({"old.gz": gzip.compress(sample.read_bytes())})
    assert (await operator("runs", "restore", "old.gz")).status == 0
    again = await operator("runs", "restore", "old.gz")
    assert again.out == "Restored 0 pull requests, in 0 items that Redis lacked.\n"
    shown = (await operator("runs", "show", "acme/shop#1", "--json")).json
    assert ([run["result"] for run in shown["runs"]], shown["trail"][0]["what"]) == (["FAIL"], "dismissed F1")
    assert "Merchants refund" in shown["runs"][0]["papers"]["plan.md"]
    assert (await operator("stats", "--json")).json["roles"]["architect"]["dismissed"] == 1


@pytest.mark.parametrize(
    ("spoil", "told"),
    [
        (lambda text: gzip.compress(text.replace(b'"format":1', b'"format":3', 1)), "Upgrade"),
        (lambda text: gzip.compress(text)[:-20], "cut short"),
        (lambda text: gzip.compress(text + b'{"key":"arq:job:1","type":"string","items":{"":"x"}}'), "damaged"),
        (lambda text: text, "not a Plan Panel backup"),
        (lambda text: b"", "not a Plan Panel backup"),
    ],
)
async def test_a_newer_or_damaged_file_changes_nothing(operator, idle_stack, spoil, told):
    operator.write({"bad.gz": spoil(FORMAT_1.read_bytes())})
    refused = await operator("runs", "restore", "bad.gz")
    assert (refused.status, told in refused.err) == (2, True)
    assert await idle_stack.connection.redis.keys() == []


async def test_a_newer_store_is_left_alone(operator, idle_stack):
    await idle_stack.connection.redis.set("pp:format", 3)
    operator.write({"first.gz": gzip.compress(FORMAT_1.read_bytes())})
    for command in (("restore", "first.gz"), ("backup", "saved.gz"), ("purge", "acme/shop", "--yes")):
        assert "Upgrade" in (await operator("runs", *command)).err
    assert await idle_stack.connection.redis.keys() == [b"pp:format"]
    assert [file.name for file in operator.root.iterdir()] == ["first.gz"]


async def test_a_purge_needs_confirming_and_takes_one_repository(operator, stack, failing, monkeypatch):
    other = await stack.repo("acme/other").open_pr({PATH: variant(1)})
    assert "--yes" in (await operator("runs", "purge", "acme/shop")).err
    monkeypatch.setattr("app.cli.runs.upkeep.interactive", lambda: True)
    assert "Nothing was deleted" in (await operator("runs", "purge", "acme/shop", input="y\n")).err
    assert await stack.ledger(failing)

    assert (await operator("runs", "purge", "acme/shop", input="acme/shop\n")).status == 0
    assert await stack.connection.redis.keys(f"pp:repo:{failing.repo.id}:*") == []
    assert "acme/shop" not in await stack.everything_stored()
    assert await stack.ledger(other)


async def test_a_purge_leaves_no_text_in_the_private_redis_files(cli, data_dir):
    def on_disk():
        return b"".join(file.read_bytes() for file in data_dir.rglob("*.aof*") if file.is_file())

    cli.write({"first.gz": gzip.compress(FORMAT_1.read_bytes())})
    await cli("runs", "restore", "first.gz")
    [text] = json.loads(next(line for line in FORMAT_1.read_text().splitlines() if ":texts" in line))["items"].values()
    assert pack(text) in on_disk()
    await cli("runs", "purge", "acme/shop", "--yes")
    assert pack(text) not in on_disk()
    assert (await cli("runs", "list")).out == "No runs.\n"


async def test_a_purge_waits_for_a_run_in_progress(operator, stack, repo, models):
    models.hold()
    await repo.open_pr({PATH: REFUNDS})
    assert "run in progress" in (await operator("runs", "purge", "acme/shop", "--yes")).err
    models.release()
    await stack.settle()


async def test_no_timer_brings_a_purged_repository_back(operator, stack, repo, models):
    models.answers("architect", Failure(500))
    await repo.open_pr({PATH: REFUNDS})
    other = await stack.repo("acme/other").open_pr({PATH: variant(1)})
    await operator("runs", "purge", "acme/shop", "--yes")

    models.answers("architect", None)
    redis = stack.connection.redis
    await redis.zadd(QUICK, dict.fromkeys(await redis.zrange(QUICK, 0, -1), 1), xx=True)
    await redis.publish(QUICK, "")
    await stack.settle()
    assert await redis.keys(f"pp:repo:{repo.id}:*") == []
    assert other.check.conclusion == "success"


async def test_an_organisations_config_goes_with_its_last_repository(operator, stack):
    stack.repo("acme/.github", {"plan-panel.yml": "redact: [Nightjar]\n"})
    for name in ("acme/shop", "acme/other"):
        await stack.repo(name).open_pr({PATH: REFUNDS})
    await operator("runs", "purge", "acme/shop", "--yes")
    assert len(await stack.connection.redis.keys("pp:organisation:[0-9]*")) == 1
    await operator("runs", "purge", "acme/other", "--yes")
    assert "Nightjar" not in await stack.everything_stored()


async def test_central_records_that_have_no_pull_request_can_be_purged(operator, stack, data_dir):
    stack.repo("acme/.github", {"plan-panel.yml": "central_records: decisions\n"})
    stack.repo("acme/decisions", {"adr/0007.md": REFUNDS})
    await stack.repo().open_pr({PATH: REFUNDS})
    assert len(list(data_dir.glob("code/from-*/"))) == 1
    assert (await operator("runs", "purge", "acme/decisions", "--yes")).status == 0
    assert list(data_dir.glob("code/from-*/")) == []
    assert "stored nothing" in (await operator("runs", "purge", "acme/decisions", "--yes")).err
