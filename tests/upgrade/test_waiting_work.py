"""Consultations, finalize results and quorums that the first release stored carry on, and nothing is said twice."""

import copy
import gzip
import json
from pathlib import Path

import pytest

from app.ledger.ledger import Ledger
from app.ledger.stuck import Setbacks, Trigger
from app.migration import upgrade
from app.store.restore import restore_backup
from tests.support.consulting import HALF_BUILT, PROJECT, SPEC
from tests.support.quorum import WAYS
from tests.support.script import section
from tests.upgrade.waiting_work import FILES, play, script

# Both were written by the first release, and are never regenerated.
STORE = Path(__file__).with_name("first-release-work.jsonl")
RUN_FOLDERS = Path(__file__).with_name("first-release-work-runs.json")
FINALIZE = "Plan Panel / finalize"


def stored_items(kind):
    """What the first release stored under that kind of key, by pull request."""
    items = [item for item in map(json.loads, STORE.read_text().splitlines()) if f":{kind}:" in item.get("key", "")]
    return {int(item["key"].rpartition(":")[2]): item["items"] for item in items}


def mark_as_the_first_release_did(pulls):
    """Some comments' keys hold a random id, which differs in the replay."""
    pages = stored_items("page")
    for pr in vars(pulls).values():
        stored = json.loads(pages[pr.number][""])["posts"]
        keys = {post["id"]: key for key, post in stored.items()}
        assert [post.id for post in pr.posts] == sorted(keys)
        for post in pr.posts:
            _, _, rest = post.body.removeprefix("<!-- ").partition(" ")
            post.body = f"<!-- plan-panel:{keys[post.id]} {rest}"


def with_todays_commits(pulls):
    """The stored text. A commit's hash depends on the time, and so differs in the replay."""
    text = STORE.read_text()
    ledgers = stored_items("ledger")
    for pr in vars(pulls).values():
        text = text.replace(json.loads(ledgers[pr.number]["ledger"])["head"], pr.head_sha)
    return text


@pytest.fixture
async def pulls(stack, models, tmp_path):
    """GitHub as the history left it, and Redis as the first release did."""
    script(models)
    pulls = await play(stack.repo(files=FILES))
    await stack.stop()
    mark_as_the_first_release_did(pulls)
    await stack.connection.redis.flushall()
    (tmp_path / "backup.gz").write_bytes(gzip.compress(with_todays_commits(pulls).encode()))
    await restore_backup(stack.connection, tmp_path / "backup.gz")
    await stack.start()
    models.requests.clear()
    return pulls


async def test_each_carries_on_where_it_stood(pulls, models):
    before = {name: len(pr.posts) for name, pr in vars(pulls).items()}

    def new_posts(name):
        return len(getattr(pulls, name).posts) - before[name]

    for name, pr in vars(pulls).items():
        await pr.label("anything")
        assert (new_posts(name), models.requests) == (0, []), name

    await pulls.designed.tick(pulls.designed.board("D2"), "A")
    assert models.roles_asked() == ["slicer"]
    assert "processor.charge" in section(models.requests[0], "first-lookups")
    assert ("Ready to build" in pulls.designed.last_word, new_posts("designed")) == (True, 2)  # one is for the tick

    await pulls.asked_which.comment("Partial refunds too")
    assert section(models.requests[-1], "changes-asked-for") == ["Partial refunds too"]
    assert "Approve the requirements?" in pulls.asked_which.board("D2").body
    assert pulls.asked_which.everything_shown.count("what should change?") == 1

    await pulls.shipped.push({"shop/more.py": "pass\n"})
    assert (pulls.shipped.check_named(FINALIZE).conclusion, new_posts("shipped")) == ("success", 0)
    assert pulls.shipped.head_sha[:7] in pulls.shipped.last_word
    await pulls.shipped.push(HALF_BUILT)
    assert ("FIX-FIRST" in pulls.shipped.last_word, new_posts("shipped")) == (True, 1)

    await pulls.advised.tick(pulls.advised.board("D1"), "B")
    assert (WAYS[1] in pulls.advised.last_word, new_posts("advised")) == (True, 2)
    await pulls.advised.comment("/stuck")
    assert "Round 2 of at most 3" in pulls.advised.everything_shown
    assert section(models.asked("diagnostician")[-1], "earlier-cases")["E1"]["chosen"] == WAYS[1]

    await pulls.declined.comment("/panel decide D1 A")
    assert "tests` has failed on three pushes" in section(models.asked("diagnostician")[-1], "trigger")


async def test_run_folders_carry_on(cli):
    script(cli.models)
    root = json.dumps(str(cli.root))[1:-1]
    files = json.loads(RUN_FOLDERS.read_text())
    cli.write(PROJECT | {f".plan-panel/{name}": text.replace("PROJECT", root) for name, text in files.items()})

    waiting = (await cli("consult", "--json")).json
    assert (waiting["phase"], waiting["talks"]["design"]["rounds"], cli.models.requests) == ("design", 1, [])
    done = await cli("consult", "--approve")
    assert (done.status, SPEC in done.out, cli.models.roles_asked()) == (0, True, ["slicer"])

    await cli("stuck", "They still double")
    assert section(cli.models.asked("diagnostician")[0], "earlier-cases")["E1"]["offered"] == list(WAYS)


def test_upgrading_twice_changes_nothing():
    stored = [json.loads(items["ledger"]) for items in stored_items("ledger").values()]
    once = [upgrade.ledger(ledger) for ledger in stored]
    assert len(once) == 5
    assert [upgrade.ledger(ledger) for ledger in copy.deepcopy(once)] == once


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("F2", Trigger(kind="survived", finding="F2")),
        ("F2", Trigger(kind="returned", finding="F2")),
        ("tests", Trigger(kind="ci", check="tests")),
        ("45", Trigger(kind="idle", minutes=45)),
    ],
)
def test_a_queued_quorum_keeps_its_trigger_and_counts(subject, expected):
    stored = json.loads(stored_items("ledger")[5]["ledger"])
    trigger = {"kind": expected.kind, "subject": subject}
    stored["impasse"] |= {"trigger": trigger, "forgiven": {"abc": [3, 1]}}
    stored["runs"] = [{"id": "1", "kind": "stuck", "args": {"trigger": dict(trigger)}}]
    ledger = Ledger.model_validate(upgrade.ledger(stored))
    assert ledger.stuck.trigger == ledger.runs[0].request.trigger == expected
    assert ledger.stuck.at_restart == {"abc": Setbacks(failed_fixes=3, returns=1)}
