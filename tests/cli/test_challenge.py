"""plan-panel challenge."""

import pytest

from tests.support.drafting import DRAFT, TASK, accept, argues, asks_first, escalate, objection, reject
from tests.support.plans import FIX, FLAW, REFUNDS, REFUNDS_FIXED, WEAK

SANDBOX = "The tests use the processor's sandbox"
ACCEPTED = objection(FLAW), accept(FLAW, FIX)
ESCALATED = objection(WEAK), escalate(WEAK, rewrite=SANDBOX)


async def test_the_original_changes_only_with_apply_and_keeps_its_bytes(cli):
    original = (REFUNDS + "<!-- a note -->\n").replace("\n", "\r\n").encode()
    revised = original.replace(FLAW.encode(), FIX.encode())
    cli.write({"plan.md": original})
    argues(cli.models, ACCEPTED)

    result = await cli("challenge", "plan.md")
    assert result.status == 0 and "plan.md: edits proposed" in result.out and "nothing for you to decide" in result.out
    assert (cli.root / "plan.md").read_bytes() == original
    assert (cli.run_folders[0] / "revised.md").read_bytes() == revised

    assert "plan.md: plan updated" in (await cli("challenge", "plan.md", "--apply")).out
    assert (cli.root / "plan.md").read_bytes() == revised
    assert len(cli.models.requests) == 2


async def test_a_private_value_stays_in_the_plan_and_out_of_the_run_folder(cli):
    key = "ghp_" + "a1B2" * 9
    cli.write({"plan.md": f"{REFUNDS}\nThe worker signs in with {key} for now.\n"})
    argues(cli.models, ACCEPTED, (objection("The worker signs in"), accept("The worker signs in", "It signs in")))
    result = await cli("challenge", "plan.md", "--apply")

    assert (cli.root / "plan.md").read_text() == f"{REFUNDS_FIXED}\nThe worker signs in with {key} for now.\n"
    assert "To make by hand" in result.out
    assert not any(key in file.read_text() for file in cli.run_folders[0].iterdir())


async def test_a_plan_that_was_edited_meanwhile_is_left_alone(cli):
    cli.write({"plan.md": REFUNDS})
    argues(cli.models, ACCEPTED)
    cli.models.answers("challenger", lambda _: cli.write({"plan.md": "Newer."}) or {"points": [ACCEPTED[0]]})
    result = await cli("challenge", "plan.md", "--apply")
    assert result.status == 2 and (cli.root / "plan.md").read_text() == "Newer."


async def test_an_open_high_decision_exits_3(cli):
    argues(cli.models, ESCALATED, (objection(FLAW), reject()))
    result = await cli("challenge", "-", "--json", input=REFUNDS)
    assert result.status == 3
    assert [(each["outcome"], each["decision"]) for each in result.json["points"]] == [
        ("escalate", "D1"),
        ("reject", None),
    ]
    assert [each["id"] for each in result.json["conflicts"]] == ["P2"]


async def test_in_a_terminal_the_decisions_are_asked_and_their_edits_made(cli, monkeypatch):
    monkeypatch.setattr("app.local.terminal.interactive", lambda: True)
    cli.write({"plan.md": REFUNDS})
    argues(cli.models, ACCEPTED, ESCALATED)
    result = await cli("challenge", "plan.md", "--apply", input="b\n")

    assert result.status == 0 and (cli.root / "plan.md").read_text() == REFUNDS_FIXED.replace(WEAK, SANDBOX)
    assert "Do it properly" in (cli.run_folders[0] / "challenge.md").read_text()


async def test_from_a_task_it_asks_and_then_writes_the_challenged_plan(cli):
    asks_first(cli.models, "Cards only?")
    argues(cli.models, ACCEPTED)
    assert (await cli("challenge", "--from-task", TASK, "--json")).json["questions"] == ["Cards only?"]

    result = await cli("challenge", "--from-task", TASK, "--answer", "Yes")
    assert result.status == 0 and "without reading" in result.out and (cli.root / DRAFT).read_text() == REFUNDS_FIXED


@pytest.mark.parametrize(
    "args", [[], ["none.md"], ["-", "--apply"], ["plan.md", "--from-task", TASK], ["plan.md", "--answer", "Yes"]]
)
async def test_bad_usage_exits_2(cli, args):
    cli.write({"plan.md": REFUNDS})
    assert (await cli("challenge", *args)).status == 2 and not cli.models.requests
