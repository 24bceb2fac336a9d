"""Drafts and challenges that c1d5138 left waiting carry on after the upgrade."""

import gzip
import json
from copy import deepcopy
from pathlib import Path

import pytest

from app.migration import upgrade
from app.store.restore import restore_backup
from tests.support.drafting import DRAFT, TASK, asks_first, writes
from tests.support.plans import PATH, REFUNDS, REFUNDS_FIXED, WEAK
from tests.support.script import section
from tests.upgrade.test_upgrade import with_todays_ids
from tests.upgrade.writing_history import NOTE, PROVIDERS, SANDBOX, play, raises_two_questions

# Both were written by c1d5138, and are never regenerated.
STORE = Path(__file__).with_name("writing.jsonl")
RUN_FOLDER = Path(__file__).with_name("writing-run.json")


def stored_ledgers():
    entries = [json.loads(line) for line in STORE.read_text().splitlines()]
    return [json.loads(entry["items"]["ledger"]) for entry in entries if entry.get("type") == "ledger"]


def with_todays_commits(stored, pulls):
    """A commit's hash depends on when it is made."""
    heads = {pr.number: pr.head_sha for pr in vars(pulls).values()}
    for ledger in stored_ledgers():
        stored = stored.replace(ledger["head"], heads[ledger["address"]["number"]])
    return stored


@pytest.fixture
async def pulls(stack, models, tmp_path):
    """GitHub as the history left it, and Redis as c1d5138 did."""
    pulls = await play(stack, models)
    await stack.stop()
    await stack.connection.redis.flushall()
    stored = with_todays_commits(with_todays_ids(STORE.read_text(), pulls), pulls)
    (tmp_path / "backup.gz").write_bytes(gzip.compress(stored.encode()))
    await restore_backup(stack.connection, tmp_path / "backup.gz")
    await stack.start(providers=PROVIDERS)
    models.requests.clear()
    return pulls


async def test_a_challenge_knows_its_open_and_ticked_decisions(stack, models, pulls):
    pr = pulls.challenged
    posts = len(pr.posts)
    await pr.push({"src/other.py": "pass\n"})
    assert (models.requests, len(pr.posts), pr.check.conclusion) == ([], posts, "action_required")

    # The same passages under other words are still the same two decisions.
    raises_two_questions(models, wording=" then")
    await pr.comment("/challenge")
    assert models.asked("author") and [each.open for each in (await stack.ledger(pr)).decisions] == [False, True]

    await pr.tick(pr.board("D2"), "B")
    assert pr.check.conclusion == "success"
    await pr.comment("/panel apply")
    assert pr.file(PATH) == REFUNDS.replace(WEAK, SANDBOX)


async def test_the_decisions_on_a_text_that_is_no_plan_still_bind_its_next_version(models, pulls):
    pr = pulls.note
    await pr.tick(pr.board("D1"), "A")
    await pr.push({NOTE: REFUNDS_FIXED})
    await pr.comment(f"/challenge {NOTE}")
    assert section(models.asked("challenger")[0], "settled-by-the-team") == ["Which key? Keep it simple"]
    assert not pr.marked("D3")


async def test_an_estimate_starts_its_task_when_ticked(models, pulls):
    writes(models)
    await pulls.estimated.comment(f"/panel --ultra --from-task {TASK}")
    assert "tick an option in D1" in pulls.estimated.last_word
    await pulls.estimated.tick(pulls.estimated.board("D1"), "A")
    assert section(models.asked("planner")[0], "task").strip() == TASK and models.asked("outsider")


async def test_tasks_that_wait_on_a_question_go_on_with_the_answer(models, pulls):
    for pr, heading in [(pulls.draft_asked, "Draft of"), (pulls.challenge_asked, "Challenge of")]:
        models.requests.clear()
        await pr.comment(f"Cards, for {pr.number}")
        [asked] = models.asked("planner")
        assert section(asked, "questions-asked") == ["Cards only?"]
        assert section(asked, "answers") == [f"Cards, for {pr.number}"]
        assert f"{heading} `{DRAFT}`" in pr.marked("result.")[-1].body


async def test_a_choice_goes_into_a_challenged_draft_that_is_on_offer(models, pulls):
    pr = pulls.offered
    await pr.tick(pr.board("D2"), "B")
    assert models.requests == []
    await pr.comment("/panel apply")
    assert (pr.file(DRAFT), pr.check.conclusion) == (REFUNDS.replace(WEAK, SANDBOX), "action_required")


async def test_a_run_folder_that_asked_questions_is_continued(cli):
    root = json.dumps(str(cli.root))[1:-1]
    files = json.loads(RUN_FOLDER.read_text())
    cli.write({f".plan-panel/first/{name}": text.replace("PROJECT", root) for name, text in files.items()})
    asks_first(cli.models, "Anything else?")
    assert (await cli("draft", TASK, "--answer", "Yes")).status == 0
    assert section(cli.models.asked("planner")[0], "questions-asked") == ["Cards only?"]


def test_upgrading_a_decision_twice_changes_nothing_more():
    once = [upgrade.decision(decision) for ledger in stored_ledgers() for decision in ledger["decisions"]]
    assert {decision["origin"] for decision in once} == {"challenge", "draft"}
    assert [upgrade.decision(decision) for decision in deepcopy(once)] == once
