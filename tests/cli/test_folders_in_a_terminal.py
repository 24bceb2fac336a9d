"""A plan of several files on the command line."""

import pytest

from app.sandbox.github import GitHub
from tests.support.drafting import accept, argues, objection
from tests.support.folders import (
    CHANGE,
    DESIGN,
    FEATURE,
    KIRO,
    MENDED_TASKS,
    OPENSPEC,
    RIGHT_TASK,
    RULE,
    SPEC,
    SPEC_KIT,
    TASKS,
    WRONG_TASK,
    inside,
)
from tests.support.script import blocker, section

CONFIG = ".github/plan-panel.yml"
TASKS_FILE = f"{CHANGE}/tasks.md"


async def test_g1_g2_a_folder_and_any_of_its_files_are_the_same_plan(cli):
    cli.write(OPENSPEC)
    cli.models.finds(blocker(WRONG_TASK))
    result = await cli("review", CHANGE)
    assert (result.status, result.out.splitlines()[0]) == (1, f"FAIL {CHANGE} · 1 blocker")
    assert f"{TASKS_FILE}:5" in result.out

    cli.models.requests.clear()
    [plan] = (await cli("review", *OPENSPEC, "--json")).json["plans"]
    assert (plan["path"], plan["files"], cli.models.requests) == (CHANGE, list(OPENSPEC), [])
    assert (plan["findings"][0]["path"], plan["findings"][0]["line"]) == (TASKS_FILE, 5)

    cli.write({TASKS_FILE: MENDED_TASKS})
    cli.models.confirms_fixed("F1", RIGHT_TASK)
    assert (await cli("review", f"{CHANGE}/")).status == 0


async def test_a_hidden_folder_and_one_of_no_known_layout_are_plans_but_a_folder_of_plans_is_not(cli):
    cli.write(KIRO | inside("notes", {"design.md": DESIGN, "tasks.md": TASKS}) | {"rfcs/a.md": DESIGN})
    plans = (await cli("review", ".kiro/specs/refunds/tasks.md", "notes", "--json")).json["plans"]
    assert [plan["files"] for plan in plans] == [list(KIRO), ["notes/design.md", "notes/tasks.md"]]
    assert "rfcs is a folder, but not that of one plan" in (await cli("review", "rfcs")).err


async def test_a_file_that_was_reviewed_alone_brings_its_waiver_to_the_folder(cli):
    cli.write({f"{FEATURE}/plan.md": DESIGN})
    cli.models.finds(blocker(RULE))
    await cli("review", f"{FEATURE}/plan.md")
    await cli("review", f"{FEATURE}/plan.md", "--dismiss", "F1 Keys are kept for a week.")
    cli.write(SPEC_KIT)
    [plan] = (await cli("review", FEATURE, "--json")).json["plans"]
    assert [(each["id"], each["status"]) for each in plan["closed"]] == [("F1", "dismissed")]


async def test_a_challenge_writes_each_edit_to_its_own_file(cli):
    cli.write(OPENSPEC)
    argues(cli.models, (objection(WRONG_TASK), accept(WRONG_TASK, RIGHT_TASK)))
    await cli("challenge", CHANGE, "--apply")
    assert {path: (cli.root / path).read_text() for path in OPENSPEC} == OPENSPEC | {TASKS_FILE: MENDED_TASKS}


async def test_what_no_model_may_read_is_left_out_and_named(cli):
    secret_files = inside(FEATURE, {"contracts/credentials.json": "sesame", "research.md": "The merger is in May."})
    cli.write(SPEC_KIT | secret_files | {CONFIG: "hide: [research.md]\nexclude: [research.md]\n"})
    [plan] = (await cli("review", FEATURE, "--json")).json["plans"]
    assert plan["review"]["unread"] == [f"{FEATURE}/contracts/credentials.json"]
    assert not any(word in request.text for request in cli.models.requests for word in ("sesame", "merger"))


async def test_a_link_among_the_files_is_not_followed(cli):
    cli.write(SPEC_KIT | {"diary.md": SPEC})
    (cli.root / FEATURE / "quickstart.md").symlink_to(cli.root / "diary.md")
    result = await cli("review", FEATURE)
    assert ("quickstart.md is a symbolic link" in result.err, cli.models.requests) == (True, [])


async def test_the_size_limit_is_for_all_files_together(cli):
    cli.write(SPEC_KIT | {f"{FEATURE}/quickstart.md": "Run the worker. " * 40})
    result = await cli("review", FEATURE, env={"PLAN_PANEL_MAX_PLAN_KIB": "1"})
    assert f"The files of {FEATURE} are together over the plan size limit of 1 KiB" in " ".join(result.err.split())


@pytest.mark.parametrize("name", ["docs/plans/refunds", "docs/plans/refunds/spec-1-send.md"])
async def test_what_a_consultation_writes_is_one_plan(cli, name):
    files = {"design.md": DESIGN, "requirements.md": SPEC, "spec-1-send.md": TASKS}
    cli.write(inside("docs/plans/refunds", files))
    await cli("review", name)
    assert all(text in section(cli.models.asked("architect")[0], "plan") for text in files.values())


async def test_g2_the_action_annotates_the_file_that_must_change(cli):
    cli.models.finds(blocker(WRONG_TASK))
    async with GitHub.running() as github:
        github.repo().open_pr(OPENSPEC)
        env = {"GITHUB_API_URL": github.url, "GITHUB_TOKEN": github.personal_token}
        result = await cli("review", "https://github.com/acme/shop/pull/1", "--github", env=env)
    annotation, verdict = result.out.splitlines()
    assert annotation.startswith(f"::error file={TASKS_FILE},") and ",line=5," in annotation
    assert (verdict, len(cli.models.asked("scoper"))) == ("Plan Panel: FAIL", 1)
