"""What the first release stored follows its text, although the rule for the same substance has changed."""

import gzip
import json
import re
from pathlib import Path

import pytest

from app.store.restore import restore_backup
from tests.support.plans import FLAW
from tests.support.script import blocker, section
from tests.upgrade.history import CODE, CONFIG, TEXT, path, plan, play, text_plan

# Stored samples, which every later release must open. They are never regenerated.
STORE = Path(__file__).with_name("first-release.jsonl")
RUN_FOLDERS = ["first-release-run.json", "format-2-run.json"]


def with_todays_ids(stored, pulls):
    """Today's code posts a few more replies, so the replay gives the same comments other ids."""
    by_number = {str(pr.number): pr for pr in vars(pulls).values()}
    ids = {}
    for item in map(json.loads, stored.splitlines()):
        kind, _, number = item.get("key", "").rpartition(":")
        posts = json.loads(item["items"][""])["posts"] if kind.endswith(":page") else {}
        ids |= {
            str(old["id"]): str(new.id) for key, old in posts.items() for new in by_number[number].marked(f"{key} ")
        }
    return re.sub("|".join(ids), lambda old: ids[old[0]], stored)


@pytest.fixture
async def pulls(stack, repo, models, tmp_path):
    """GitHub as the history left it, and Redis as the first release did."""
    pulls = await play(repo, models)
    await stack.stop()
    await stack.connection.redis.flushall()
    (tmp_path / "backup.gz").write_bytes(gzip.compress(with_todays_ids(STORE.read_text(), pulls).encode()))
    await restore_backup(stack.connection, tmp_path / "backup.gz")
    await stack.start()
    models.requests.clear()
    return pulls


@pytest.mark.parametrize("filter_changed", [False, True])
async def test_verdicts_and_waivers_follow_their_text_for_nothing(stack, repo, models, pulls, filter_changed):
    if filter_changed:
        await repo.commit({CONFIG: None})
    expected = {"failing": "failure", "overridden": "success", "dismissed": "success", "decided": "success"}
    for name, conclusion in expected.items():
        pr = getattr(pulls, name)
        posts = len(pr.posts)
        await pr.push({"src/other.py": "pass\n"})
        assert (pr.check.conclusion, len(pr.posts)) == (conclusion, posts), name
    assert (await stack.ledger(pulls.overridden)).files[0].overridden

    await pulls.dismissed.push({path("dismissed"): plan("dismissed").replace("pending", "completed")})
    stacked = await repo.open_pr({path("renamed"): plan("dismissed").replace("\n", "\r\n")})
    queued = repo.checks(await pulls.failing.enqueue())[-1]
    assert [each.conclusion for each in (pulls.dismissed.check, stacked.check, queued)] == [
        "success",
        "success",
        "failure",
    ]
    assert models.requests == []


async def test_edits_build_on_what_was_stored(stack, repo, models, pulls):
    await repo.open_pr({path("merged"): plan("merged").replace("twenty", "thirty")})
    assert "The processor removes duplicates" in models.asked("rechecker")[0].text

    # The old rule gave this dedented text the digest that the stored one has.
    await pulls.decided.push({TEXT: text_plan().replace(CODE, CODE.replace("  ", ""))})
    assert "refund()" in section(models.asked("rechecker")[1], "edit")


async def test_e1_a_pass_on_half_a_plan_does_not_outlive_the_upgrade(pulls):
    await pulls.half_read.push({"src/other.py": "pass\n"})
    assert pulls.half_read.check.conclusion == "failure"


async def test_a_settled_decision_is_not_questioned_by_an_edit_elsewhere(stack, models, pulls):
    await pulls.decided.push({TEXT: text_plan().replace("twenty", "thirty")})
    [request] = models.asked("rechecker")
    assert section(request, "decisions-to-recheck") is None


@pytest.mark.parametrize("sample", RUN_FOLDERS)
async def test_a_run_folder_keeps_its_dismissal(cli, sample):
    files = json.loads(Path(__file__).with_name(sample).read_text())
    files["metadata.json"] = files["metadata.json"].replace("PROJECT", json.dumps(str(cli.root))[1:-1])
    cli.write({f".plan-panel/first/{name}": text for name, text in files.items()})
    cli.models.finds(blocker(FLAW))
    for status in ("pending", "completed"):
        cli.write({"plan.md": plan("local").replace("pending", status)})
        assert ((await cli("review", "plan.md")).status, cli.models.requests) == (0, [])


async def test_g6_what_the_first_release_settled_holds_in_a_backport(stack, repo, models, pulls):
    older = plan("edited").replace("two weeks", "a month")
    await repo.commit({path("merged"): None, path("edited"): older}, branch="release/1.0")
    with stack.github.held():
        pulls.overridden.raw.merge()
    typo = plan("merged").replace("twenty merchants", "twenty retailers")
    await (await repo.open_pr({path("merged"): typo})).merge()

    models.requests.clear()
    files = {path("merged"): typo, path("edited"): older.replace("a day", "an hour")}
    pr = await repo.open_pr(files, base="release/1.0")
    assert (pr.check.title, models.requests) == ("PASS: blocker F1 dismissed by maintainer", [])
