"""What c1d5138 knew about each file of a folder holds for the folder."""

import gzip
import json
from pathlib import Path

import pytest

from app.store.restore import restore_backup
from tests.support.folders import CHANGE, MENDED_TASKS, RIGHT_TASK, SPEC
from tests.upgrade.folders_history import open_pulls

# Written by c1d5138, and never regenerated.
STORE = Path(__file__).with_name("folders.jsonl")


@pytest.fixture
async def pulls(stack, models, tmp_path):
    """The pull requests at their first commits, and Redis as c1d5138 left it."""
    pulls = await open_pulls(stack)
    await stack.stop()
    await stack.connection.redis.flushall()
    heads = {pr.number: pr.head_sha for pr in vars(pulls).values()}
    stored = STORE.read_text()
    for entry in map(json.loads, stored.splitlines()):
        if entry.get("type") == "ledger":
            ledger = json.loads(entry["items"]["ledger"])
            stored = stored.replace(ledger["head"], heads[ledger["address"]["number"]])
    (tmp_path / "backup.gz").write_bytes(gzip.compress(stored.encode()))
    await restore_backup(stack.connection, tmp_path / "backup.gz")
    await stack.start()
    models.requests.clear()
    return pulls


async def test_four_plans_become_one_with_their_findings_waivers_and_decision(stack, models, pulls):
    pr = pulls.separate
    await pr.push({"src/other.py": "pass\n"})

    ledger = await stack.ledger(pr)
    [plan] = ledger.known_files
    states = {each.id: (each.status, plan.short_name(each.anchor.file), each.anchor.line) for each in plan.findings}
    assert states == {
        "F1": ("dismissed", "design.md", 5),
        "F2": ("settled", "specs/refunds/spec.md", 5),
        "F3": ("open", "tasks.md", 5),
    }
    assert [(each.id, each.path, each.choice.letter) for each in ledger.decisions] == [("D1", CHANGE, "A")]
    assert pr.check.conclusion == "failure"

    models.confirms_fixed("F3", RIGHT_TASK)
    await pr.push({f"{CHANGE}/tasks.md": MENDED_TASKS})
    assert pr.check.conclusion == "success"


async def test_a_command_that_is_the_first_event_after_the_upgrade_counts(stack, pulls):
    await pulls.separate.comment("/panel dismiss F3 The worker ignores it.")
    assert (await stack.ledger(pulls.separate)).finding("F3").status == "dismissed"


async def test_an_override_stands_until_a_file_of_the_folder_changes(models, pulls):
    pr = pulls.overridden
    await pr.push({"src/other.py": "pass\n"})
    assert (pr.check.title, models.requests) == ("Overridden by maintainer", [])

    await pr.push({"specs/002-refunds/spec.md": SPEC.replace("five", "two")})
    assert pr.check.conclusion == "failure"
