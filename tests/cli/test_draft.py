"""plan-panel draft."""

import pytest

from app.sandbox.models import Failure
from tests.support.drafting import CODE, DRAFT, TASK, asks_first, drafts_and_fixes, revises, writes
from tests.support.plans import FLAW, REFUNDS, REFUNDS_FIXED
from tests.support.script import blocker, section


async def test_the_plan_is_a_new_file_and_every_version_is_kept(cli):
    cli.write(CODE | {DRAFT: "Mine.\n"})
    drafts_and_fixes(cli.models)
    result = await cli("draft", TASK)

    assert result.status == 0 and result.out.startswith("PASS docs/plans/refunds-2.md\nConverged after 2 reviews")
    assert (cli.root / "docs/plans/refunds-2.md").read_text() == REFUNDS_FIXED
    assert (cli.root / DRAFT).read_text() == "Mine.\n"
    [folder] = cli.run_folders
    assert [file.read_text() for file in sorted(folder.glob("v*/plan.md"))] == [REFUNDS, REFUNDS_FIXED]


async def test_a_draft_that_still_fails_exits_1(cli):
    writes(cli.models)
    cli.models.finds(blocker(FLAW))
    revises(cli.models, ("two weeks", "three weeks"), ("twenty merchants", "thirty merchants"))
    result = await cli("draft", "-", "--json", input=TASK)

    shown = [result.json[key] for key in ("verdict", "stop", "rounds", "converged", "grounded", "path")]
    assert (result.status, shown) == (1, ["FAIL", "revisions", 3, False, False, DRAFT])
    assert result.json["plans"][0]["findings"][0]["quote"] == FLAW


async def test_questions_are_continued_with_answer(cli):
    asks_first(cli.models, "Full or partial?")
    asked = await cli("draft", TASK)
    assert asked.status == 3 and "1. Full or partial?" in asked.out and not (cli.root / "docs").exists()

    assert (await cli("draft", TASK, "--answer", "Both")).status == 0
    assert section(cli.models.asked("planner")[-1], "questions-asked") == ["Full or partial?"]


async def test_after_an_outage_a_repeat_goes_on_at_the_same_path(cli):
    writes(cli.models)
    cli.models.answers("judge", Failure(503))
    result = await cli("draft", TASK, "--json")
    assert result.status == 3 and (cli.root / result.json["path"]).read_text() == REFUNDS

    cli.models.answers("judge", None)
    assert (await cli("draft", TASK, "--json")).json["path"] == DRAFT
    assert len(cli.models.asked("planner")) == 1


async def test_ultra_waits_for_a_yes(cli, monkeypatch):
    writes(cli.models)
    env = cli.models.server.env("anthropic", "openai")
    result = await cli("draft", TASK, "--ultra", env=env)
    assert result.status == 3 and "about $" in result.err and "--yes" in result.err
    monkeypatch.setattr("app.local.terminal.interactive", lambda: True)
    assert (await cli("draft", TASK, "--ultra", env=env, input="n\n")).status == 3
    assert not cli.models.requests

    assert (await cli("draft", TASK, "--ultra", "--yes", env=env)).status == 0
    assert cli.models.asked("outsider")


@pytest.mark.parametrize(
    ("args", "words"), [([" "], "empty"), (["x" * 70_000], "64 KiB"), ([TASK, "--answer", "Yes"], "asked questions")]
)
async def test_bad_input_is_named(cli, args, words):
    result = await cli("draft", *args)
    assert result.status == 2 and words in result.err and not cli.models.requests


async def test_a_drafts_folder_that_leads_out_of_the_project_is_refused(cli, tmp_path):
    (cli.root / "docs").symlink_to(tmp_path)
    result = await cli("draft", TASK)
    assert result.status == 2 and "out of the project" in result.err


async def test_ultra_with_no_model_names_the_keys_to_set(cli):
    result = await cli("draft", TASK, "--ultra", "--yes", env={"ANTHROPIC_API_KEY": None})
    assert (result.status, "needs keys for two vendors" in result.err, cli.models.requests) == (3, True, [])
