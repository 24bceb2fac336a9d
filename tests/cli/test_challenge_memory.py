"""plan-panel challenge shares a plan's decisions with its reviews and with later challenges."""

import asyncio
import os
import pty
import signal
import subprocess
import sys

import pytest

from tests.support.drafting import DRAFT, TASK, accept, argues, escalate, objection, writes
from tests.support.plans import FIX, FLAW, REFUNDS, REFUNDS_FIXED, WEAK
from tests.support.script import blocker, dilemma, section

SANDBOX = "The tests use the processor's sandbox"
ESCALATED = objection(WEAK), escalate(WEAK, rewrite=SANDBOX)
KEY = "ghp_" + "a1B2" * 9


@pytest.fixture
def cli(cli, monkeypatch):
    monkeypatch.setattr("app.local.terminal.interactive", lambda: True)
    cli.write({"plan.md": REFUNDS})
    return cli


def told(cli, role, name):
    return section(cli.models.asked(role)[-1], name)


def review_raises_a_decision(cli):
    cli.models.finds(blocker(FLAW))
    cli.models.judges(decisions=[dilemma(FLAW, ["N1"], "Which key?")])


async def test_a_challenge_is_told_what_was_decided_in_the_review(cli):
    review_raises_a_decision(cli)
    await cli("review", "plan.md", input="a\n")
    argues(cli.models, (objection(FLAW), escalate(FLAW, "Which key?")))
    result = await cli("challenge", "plan.md")

    assert told(cli, "challenger", "settled-by-the-team") == ["Which key? Keep it simple"]
    assert told(cli, "author", "settled-by-the-team") == ["Which key? Keep it simple"]
    assert result.status == 0 and "D1 is decided: Which key? Keep it simple" in result.out


async def test_the_reviews_open_decision_is_asked_and_its_answer_settles_the_finding(cli):
    review_raises_a_decision(cli)
    assert (await cli("review", "plan.md", "--json")).status == 1
    listed = await cli("challenge", "plan.md", "--json")
    assert told(cli, "challenger", "awaiting-the-team") == ["Which key?"]
    assert (listed.status, [(each["id"], each["choice"]) for each in listed.json["decisions"]]) == (3, [("D1", None)])

    bought = len(cli.models.requests)
    assert (await cli("challenge", "plan.md", input="a\n")).status == 0
    reviewed = await cli("review", "plan.md", "--json")
    assert (reviewed.status, reviewed.json["plans"][0]["closed"][0]["status"]) == (0, "settled")
    assert len(cli.models.requests) == bought


async def test_a_choice_is_not_asked_again_and_its_edit_is_made_once(cli):
    longer = f"{WEAK}, and then the sandbox"
    argues(cli.models, (objection(WEAK), escalate(WEAK, rewrite=longer)))
    await cli("challenge", "plan.md", input="b\n")
    again = await cli("challenge", "plan.md", "--apply", "--json")
    assert (again.status, again.json["decisions"][0]["choice"]) == (0, {"option": "B", "text": "Do it properly"})
    assert len(cli.models.requests) == 2

    last = await cli("challenge", "plan.md", "--apply")
    assert told(cli, "challenger", "settled-by-the-team") == ["Which way? Do it properly"]
    assert "plan.md: plan unchanged" in last.out and (cli.root / "plan.md").read_text() == REFUNDS.replace(WEAK, longer)


async def test_the_next_review_is_told_the_choice(cli):
    argues(cli.models, ESCALATED)
    await cli("challenge", "plan.md", input="other Ask the processor\n")
    assert (await cli("review", "plan.md")).status == 0
    assert told(cli, "judge", "settled-by-the-team") == ["Which way? Ask the processor"]


async def test_a_decision_left_open_holds_later_runs_even_after_an_edit(cli):
    argues(cli.models, ESCALATED)
    await cli("challenge", "plan.md", input="\n")
    cli.write({"plan.md": REFUNDS_FIXED})
    argues(cli.models)
    assert (await cli("review", "plan.md", "--json")).status == 3
    result = await cli("challenge", "plan.md", input="\n")
    assert result.status == 3 and "D1 Which way?" in result.out and "Nothing needs" not in result.out


async def test_another_plans_decisions_are_not_shared(cli):
    argues(cli.models, ESCALATED)
    await cli("challenge", "plan.md", input="a\n")
    cli.write({"other.md": REFUNDS_FIXED})
    assert (await cli("challenge", "other.md", "--json")).status == 3
    assert not told(cli, "challenger", "settled-by-the-team")


def answer_and_then_interrupt(*args):
    """Runs the command in a terminal of its own, answers its first question, and presses Ctrl-C at the second."""
    ours, theirs = pty.openpty()
    process = subprocess.Popen([sys.executable, "-m", "plan_panel", *args], stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)

    def wait_for_a_prompt():
        shown = b""
        while b"leave it open: " not in shown:
            shown += os.read(ours, 4096)

    try:
        wait_for_a_prompt()
        os.write(ours, b"b\n")
        wait_for_a_prompt()
        process.send_signal(signal.SIGINT)
        os.write(ours, b"\n")  # a signal that comes just before the read does not wake it
        return process.wait(timeout=30)
    finally:
        process.kill()
        os.close(ours)


async def test_ctrl_c_at_a_prompt_is_not_a_failed_review(cli):
    argues(cli.models, ESCALATED, (objection(FLAW), escalate(FLAW, "Which key?")))
    await cli("challenge", "plan.md")
    assert await asyncio.to_thread(answer_and_then_interrupt, "review", "plan.md") == 130


async def test_ctrl_c_keeps_the_choices_so_far_and_leaves_the_file_alone(cli):
    argues(cli.models, ESCALATED, (objection(FLAW), escalate(FLAW, "Which key?")))
    assert await asyncio.to_thread(answer_and_then_interrupt, "challenge", "plan.md", "--apply") != 0
    assert (cli.root / "plan.md").read_text() == REFUNDS
    decisions = (await cli("challenge", "plan.md", "--json")).json["decisions"]
    assert [each["choice"] and each["choice"]["option"] for each in decisions] == ["B", None]


async def test_a_private_value_in_an_answer_is_not_stored(cli):
    argues(cli.models, ESCALATED)
    await cli("challenge", "plan.md", input=f"other Sign in with {KEY}\n")
    stored = "".join(file.read_text() for file in cli.run_folders[0].iterdir())
    assert "Sign in with" in stored and KEY not in stored


async def test_a_plan_written_from_a_task_keeps_its_decisions(cli):
    writes(cli.models)
    argues(cli.models, ESCALATED, (objection(FLAW), accept(FLAW, FIX)))
    assert (await cli("challenge", "--from-task", TASK, "--json")).status == 3
    argues(cli.models)
    assert (await cli("challenge", DRAFT, "--apply", input="b\n")).status == 0
    assert (cli.root / DRAFT).read_text() == REFUNDS_FIXED.replace(WEAK, SANDBOX)


async def test_a_choice_goes_into_the_plan_written_from_a_task_and_binds_its_review(cli):
    writes(cli.models)
    argues(cli.models, ESCALATED)
    await cli("challenge", "--from-task", TASK, input="b\n")
    assert (cli.root / DRAFT).read_text() == REFUNDS.replace(WEAK, SANDBOX)
    await cli("review", DRAFT, "--json")
    assert told(cli, "judge", "settled-by-the-team") == ["Which way? Do it properly"]
