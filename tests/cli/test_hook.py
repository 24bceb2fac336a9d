import json
import subprocess
from pathlib import Path

import pytest

from tests.support.diagrams import svg
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED, WEAK, variant
from tests.support.script import blocker, warning

ROOT = Path(__file__).parents[2]
NO_KEYS = dict.fromkeys(("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"))


@pytest.fixture(autouse=True)
def flawed(cli):
    cli.models.finds(blocker(FLAW), warning(WEAK))


async def present(cli, plan, env=None, **fields):
    tool_input = {"plan": plan, "planFilePath": "/home/dana/.claude/plans/calm owl.md"}
    event = {"session_id": "one", "cwd": str(cli.root), "tool_name": "ExitPlanMode", "tool_input": tool_input}
    result = await cli("hook", input=json.dumps(event | fields), env=env)
    assert result.status == 0
    return result.json if result.out else None


def decision(reply):
    return reply.get("hookSpecificOutput", {}).get("permissionDecision")


async def test_blockers_go_back_to_the_agent_and_the_mended_plan_goes_on(cli):
    first = await present(cli, REFUNDS)
    reason = first["hookSpecificOutput"]["permissionDecisionReason"]
    assert decision(first) == "deny" and f"The plan says: {FLAW}" in reason and WEAK not in reason

    cli.models.confirms_fixed("F1", FIX)
    second = await present(cli, REFUNDS_FIXED)
    assert decision(second) is None and len(cli.models.asked("architect")) == 1
    assert "PASS" in second["systemMessage"] and f"F2 warning: Trouble with {WEAK}" in second["systemMessage"]


async def test_a_plan_goes_back_twice_and_what_the_person_saw_never_again(cli):
    replies = [await present(cli, plan) for plan in (REFUNDS, variant(1), variant(1), variant(1))]
    assert [decision(reply) for reply in replies] == ["deny", "deny", None, None]
    assert "F1 blocker" in replies[2]["systemMessage"]
    assert decision(await present(cli, variant(1), session_id="two")) == "deny"

    another = "# Exports\n\nEach night a job mails every customer's data to a shared inbox.\n"
    cli.models.finds(blocker("a shared inbox"))
    assert decision(await present(cli, another)) == "deny"


async def test_a_quote_from_a_drawing_is_given_no_line(cli):
    cli.write({"docs/flow.svg": svg("Refunds skip the ledger")})
    proof = {"path": "docs/flow.svg", "line": 1, "quote": "Refunds skip the ledger"}
    cli.models.finds(blocker(FLAW, basis="code", proof=[proof]))
    reply = await present(cli, REFUNDS)
    assert "See docs/flow.svg: Refunds skip the ledger" in reply["hookSpecificOutput"]["permissionDecisionReason"]


async def test_a_dismissal_in_the_terminal_holds_in_the_hook(cli):
    await present(cli, REFUNDS)
    await cli("review", "-", "--dismiss", "F1 The processor dedupes", input=REFUNDS)
    assert decision(await present(cli, REFUNDS)) is None


async def test_without_a_key_the_plan_goes_on_and_the_agent_is_told_how_to_review_it(cli):
    reply = await present(cli, REFUNDS, env=NO_KEYS)
    assert decision(reply) is None and "did not review" in reply["systemMessage"]
    assert "--via-agent --json < '/home/dana/.claude/plans/calm owl.md'" in str(reply["hookSpecificOutput"])
    assert cli.run_folders == []


async def test_any_error_lets_the_plan_go_on_with_a_word(cli, monkeypatch):
    cli.write({"a-file": ""})
    replies = {
        "held no plan": await present(cli, " "),
        "No such file": await present(cli, REFUNDS, cwd="/no/such/folder"),
        "400 KiB": await present(cli, "word " * 100_000),
        "PLAN_PANEL_RUN_BUDGET": await present(cli, REFUNDS, env={"PLAN_PANEL_RUN_BUDGET": "much"}),
        "over the limit": await present(cli, REFUNDS, env={"PLAN_PANEL_RUN_BUDGET": "0"}),
        "a-file": await present(cli, REFUNDS, env={"PLAN_PANEL_DATA_DIR": str(cli.root / "a-file")}),
        "not a PreToolUse event": (await cli("hook", input=b"\xff{")).json,
    }
    cli.models.hold()
    monkeypatch.setattr("app.commands.hook.cli.LONGEST_SECONDS", 0)
    replies["took over"] = await present(cli, REFUNDS)
    cli.models.release()
    cli.write({".github/plan-panel.yml": "paths: ["})
    replies["plan-panel.yml"] = await present(cli, REFUNDS)

    for cause, reply in replies.items():
        assert list(reply) == ["systemMessage"]
        assert reply["systemMessage"].startswith("Plan Panel did not review") and cause in reply["systemMessage"]


async def test_another_tool_is_left_alone(cli):
    assert await present(cli, REFUNDS, tool_name="Bash") is None


def test_the_plugin_lets_the_plan_go_on_when_the_command_is_too_old(tmp_path):
    (tmp_path / "plan-panel").write_text("#!/bin/sh\nexit 2\n")
    (tmp_path / "plan-panel").chmod(0o755)
    hooks = json.loads((ROOT / "plugins/plan-panel-hook/hooks/hooks.json").read_text())
    [hook] = hooks["hooks"]["PreToolUse"][0]["hooks"]
    shell = subprocess.run(["/bin/sh", "-c", hook["command"]], env={"PATH": str(tmp_path)}, capture_output=True)
    assert shell.returncode == 0 and "did not review" in json.loads(shell.stdout)["systemMessage"]


async def test_pre_commit_reviews_only_plans_and_stops_only_for_a_blocker(cli):
    cli.write({PATH: REFUNDS, "docs/rfc/other.md": variant(1), "README.md": REFUNDS, "app.py": "x = 1\n"})
    nothing = await cli("pre-commit", "README.md", "app.py")
    assert (nothing.status, nothing.out) == (0, "")
    no_key = await cli("pre-commit", PATH, env=NO_KEYS)
    assert no_key.status == 0 and "NOT REVIEWED" in no_key.out
    too_many = await cli("pre-commit", PATH, "docs/rfc/other.md", env={"PLAN_PANEL_MAX_PLANS": "1"})
    assert too_many.status == 0 and "none was reviewed" in too_many.err and cli.models.requests == []

    flawed = await cli("pre-commit", "README.md", PATH)
    assert flawed.status == 1 and FLAW in flawed.out and len(cli.models.asked("architect")) == 1
