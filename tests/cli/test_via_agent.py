import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from tests.support import consulting, drafting, fixing, shop, talking
from tests.support.agent import answer, roles_in, to_the_end
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED, WEAK, variant
from tests.support.quorum import WAYS, script_quorum
from tests.support.script import blocker

REVIEW = ("review", PATH, "--via-agent", "--json")


@pytest.fixture(autouse=True)
def flawed_plan(cli):
    cli.write({PATH: REFUNDS})
    cli.models.finds(blocker(FLAW))
    yield
    assert cli.models.requests == []  # though a key is set


def git(*args):
    identity = ["-c", "user.name=Dana", "-c", "user.email=dana@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *args], check=True, capture_output=True, text=True).stdout


async def test_a_whole_review_takes_few_rounds_and_leaves_only_its_run(cli):
    cli.models.seats("security")
    result, rounds = await to_the_end(cli, "review", PATH, env={"PLAN_PANEL_RUN_BUDGET": "0"})

    assert rounds == [["architect", "qa", "scoper"], ["security"], ["judge"]]
    assert (result.status, result.json["answered_by"], result.json["cost_usd"]) == (1, "agent", 0)
    assert [each["quote"] for each in result.json["plans"][0]["findings"]] == [FLAW]
    [folder] = cli.run_folders
    report = (folder / "review.md").read_text()
    assert "Answered by your coding agent" in report and "$" not in report

    again = await cli("review", PATH)
    assert again.status == 1 and "which your coding agent answered" in again.out


async def test_roles_search_the_code_between_rounds(cli):
    cli.write(shop.FILES | {shop.PATH: shop.PLAN})
    cli.models.answers("architect", shop.looks([shop.search("User\\(")], then={"findings": [shop.erased()]}))
    result, rounds = await to_the_end(cli, "review", shop.PATH)

    assert rounds == [["architect", "scoper"], ["architect", "qa"], ["judge"]]
    assert result.json["plans"][0]["findings"][0]["source"]["quote"] == shop.REBUILD


async def test_requests_are_whole_filtered_private_and_out_of_git(cli):
    key = "ghp_" + "a1B2" * 9
    cli.write({PATH: f"{REFUNDS}\nThe token is {key}.\n"})
    git("init")
    result = await cli(*REVIEW)

    assert result.status == 4 and result.err == ""
    for files in result.json["requests"]:
        assert list(files) == ["request", "schema", "answer"]
        text = Path(files["request"]).read_text()
        assert FLAW in text and key not in text
        assert files["answer"] in text and Path(files["schema"]).read_text() in text
        assert stat.S_IMODE(Path(files["request"]).stat().st_mode) == 0o600
        assert stat.S_IMODE(Path(files["answer"]).parent.stat().st_mode) == 0o700
    assert git("status", "--porcelain") == "?? docs/\n"
    assert result.json["requests"][0]["request"] in (await cli("review", PATH, "--via-agent")).out


async def test_a_picture_is_a_file_beside_the_request(cli):
    cli.write({PATH: f"{REFUNDS}\n![The flow](flow.png)\n", ".github/plan-panel.yml": "pictures: true"})
    Image.new("RGB", (200, 200), "white").save(cli.root / "docs/rfc/flow.png")
    request = Path((await cli(*REVIEW)).json["requests"][0]["request"])
    [picture] = request.parent.glob("picture-*")
    with Image.open(picture) as opened:
        assert opened.size == (200, 200) and str(picture) in request.read_text()


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: f"Here it is:\r\n```json\r\n{text}\r\n```\r\n".encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
    ],
)
async def test_an_answer_is_read_however_it_was_saved(cli, encode):
    cli.models.judges(summary="Größer als gedacht.")
    result, rounds = await to_the_end(cli, "review", PATH, encode=encode)
    assert len(rounds) == 2 and result.json["plans"][0]["review"]["summary"] == "Größer als gedacht."


async def test_a_bad_answer_is_asked_for_again_with_the_reason(cli):
    requests = (await cli(*REVIEW)).json["requests"]
    await answer(cli.models, requests)
    architect, qa, _ = requests
    Path(architect["answer"]).write_text('{"notes": "", "lookups": []}')
    Path(qa["answer"]).write_text("")

    for _ in range(4):  # repeating the command uses up no try
        result = await cli(*REVIEW)
        assert result.json["requests"] == [architect, qa]
    assert "not accepted: findings: Field required" in Path(architect["request"]).read_text()
    assert "findings: Field required" in result.err and "not accepted" not in Path(qa["request"]).read_text()
    assert (await to_the_end(cli, "review", PATH))[0].status == 1


async def test_three_bad_answers_end_the_review_and_lose_no_good_one(cli):
    await answer(cli.models, (await cli(*REVIEW)).json["requests"])
    for _ in range(3):
        [judge] = (await cli(*REVIEW)).json["requests"]
        Path(judge["answer"]).write_bytes("Très bien".encode("cp1252"))
    failed = await cli(*REVIEW)
    assert (failed.status, failed.json["verdict"]) == (3, "NOT REVIEWED") and "UTF-8" in failed.err

    result, rounds = await to_the_end(cli, "review", PATH)
    assert (result.status, rounds) == (1, [["judge"]])


async def test_an_edit_between_rounds_makes_the_answers_stale(cli):
    stale = (await cli(*REVIEW)).json["requests"]
    await answer(cli.models, stale)
    cli.write({PATH: REFUNDS_FIXED})

    assert roles_in((await cli(*REVIEW)).json["requests"]) == ["architect", "qa", "scoper"]
    assert not any(Path(each["request"]).exists() for each in stale)
    assert (await to_the_end(cli, "review", PATH))[0].json["verdict"] == "PASS"


async def test_each_forced_review_has_new_answers_and_an_edit_is_reviewed_as_one(cli):
    for _ in range(3):
        result, rounds = await to_the_end(cli, "review", PATH, "--force")
        assert result.status == 1 and rounds[0] == ["architect", "qa", "scoper"]

    cli.write({PATH: REFUNDS_FIXED})
    cli.models.confirms_fixed("F1", FIX)
    result, rounds = await to_the_end(cli, "review", PATH)
    assert result.status == 0 and "rechecker" in rounds[0] and "architect" not in rounds[0]


async def test_many_plans_share_their_rounds_and_end_together(cli):
    plans = {f"docs/rfc/{number}.md": variant(number) for number in range(5)}
    cli.write(plans)
    first = (await cli("review", *plans, "--force", "--via-agent", "--json")).json["requests"]
    assert len(first) == 15
    await answer(cli.models, first)
    judges = (await cli("review", *plans, "--force", "--via-agent", "--json")).json["requests"]
    await answer(cli.models, judges[1:])

    result, rounds = await to_the_end(cli, "review", *plans, "--force")
    assert rounds == [["judge"]] and len(result.json["plans"]) == len(cli.run_folders) == 5


async def test_flags_that_change_the_ledger_can_be_repeated(cli):
    cli.models.finds(blocker(WEAK), blocker("One flag stops new refunds"))
    await to_the_end(cli, "review", PATH)
    cli.models.answers("arbiter", {"reason": "It holds."})
    flags = ("--dismiss", "F1 Out of scope", "--dispute", "F2 It is derived", "--dispute", "F3 It is rare")
    result, rounds = await to_the_end(cli, "review", PATH, *flags)

    assert rounds == [["arbiter", "arbiter"]]
    assert [each["id"] for each in result.json["plans"][0]["disputes"]] == ["F2", "F3"]
    assert result.json["plans"][0]["closed"][0]["waiver"]["why"] == "Out of scope"


async def test_fix_edits_the_plan_only_in_its_last_round(cli):
    fixing.fixes(cli.models, (FLAW, FIX))
    cli.models.confirms_fixed("F1", FIX)
    while (result := await cli(*REVIEW, "--fix")).status == 4:
        assert (cli.root / PATH).read_text() == REFUNDS
        assert (await cli("review", PATH, "--via-agent", "--fix")).out.startswith("Answers are needed")
        await answer(cli.models, result.json["requests"])
    assert result.status == 0 and (cli.root / PATH).read_text() == REFUNDS_FIXED


async def test_ask_and_challenge(cli):
    talking.says(cli.models, "For a day.")
    asked, _ = await to_the_end(cli, "ask", PATH, "How long is a key kept?")
    assert (asked.json["answer"], asked.json["answered_by"]) == ("For a day.", "agent")

    drafting.argues(cli.models, (drafting.objection(FLAW), drafting.accept(FLAW, FIX)))
    challenged, _ = await to_the_end(cli, "challenge", PATH, "--apply")
    assert challenged.json["answered_by"] == "agent" and (cli.root / PATH).read_text() == REFUNDS_FIXED


async def test_draft(cli):
    cli.write(drafting.CODE)
    drafting.writes(cli.models)
    drafting.revises(cli.models, (FLAW, FIX))
    cli.models.confirms_fixed("F1", FIX)
    result, _ = await to_the_end(cli, "draft", drafting.TASK)
    assert (result.status, result.json["answered_by"]) == (0, "agent")
    assert (cli.root / drafting.DRAFT).read_text() == REFUNDS_FIXED


async def test_consult_takes_an_approval_once(cli):
    cli.write(consulting.PROJECT)
    consulting.consults(cli.models)
    started, _ = await to_the_end(cli, "consult", consulting.TASK)
    approved, rounds = await to_the_end(cli, "consult", "--approve")

    assert (started.json["phase"], approved.json["phase"]) == ("requirements", "design")
    assert len(rounds) > 1 and len(cli.run_folders) == 2
    shown = (await cli("consult")).out
    assert "Answered by your coding agent" in shown and "$" not in shown


async def test_finalize_and_stuck(cli):
    cli.write({PATH: consulting.PLAN})
    git("init")
    git("add", ".")
    git("commit", "-m", "Plan refunds")
    cli.write(consulting.BUILT)
    consulting.verifies(cli.models)
    checked, _ = await to_the_end(cli, "finalize", PATH, "--base", "HEAD")
    assert (checked.json["result"], checked.json["answered_by"]) == ("SHIP", "agent")

    script_quorum(cli.models)
    result, rounds = await to_the_end(cli, "stuck", "Refunds double")
    assert rounds == [["diagnostician"], ["pathfinder", "pathfinder"], ["synthesist"]]
    assert [option["text"] for option in result.json["options"].values()] == list(WAYS)
    assert result.json["answered"] == ["agent:subagent", "agent:second-subagent"]


@pytest.mark.parametrize("command", [("review", PATH), ("draft", "Refunds")])
async def test_the_agent_is_no_second_vendor(cli, command):
    result = await cli(*command, "--ultra", "--via-agent")
    assert result.status == 2 and "second vendor" in result.err


async def test_no_setting_names_the_agent(cli):
    result = await cli("review", PATH, env={"PLAN_PANEL_MODEL_TOP": "agent:subagent"})
    assert result.status == 2 and "the provider must be one of" in result.err


async def test_abandoned_requests_are_removed_and_a_link_is_not_followed(cli, tmp_path):
    cli.write({"other.md": variant(1)})
    [abandoned, *_] = (await cli("review", "other.md", "--via-agent", "--json")).json["requests"]
    os.utime(Path(abandoned["request"]).parent.parent, (0, 0))
    await to_the_end(cli, "review", PATH)
    assert not (cli.root / ".plan-panel/requests").exists()

    (cli.root / ".plan-panel/requests").symlink_to(tmp_path)
    result = await cli(*REVIEW, "--force")
    assert result.status == 2 and "symbolic link" in result.err


async def test_a_round_loads_no_sdk_and_another_process_asks_the_same(cli):
    here = (await cli(*REVIEW)).json
    command = [sys.executable, "-X", "importtime", "-m", "plan_panel", *REVIEW]
    there = subprocess.run(command, capture_output=True, text=True)  # noqa: ASYNC221
    loaded = {line.rpartition("|")[2].strip() for line in there.stderr.splitlines()}

    assert json.loads(there.stdout) == here
    assert "app.llm.agent" in loaded and not loaded & {"anthropic", "openai", "google.genai", "genai_prices", "httpx"}
