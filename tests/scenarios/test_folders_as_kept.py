"""Plan folders and diagrams as people really keep, move and change them."""

import shutil

import pytest

from app.config import RepoConfig
from app.config.suggestions import suggest
from app.github.shapes import ChangedFile
from app.sandbox.github.git import Symlink
from tests.support.diagrams import svg
from tests.support.folders import FEATURE, MENDED_TASKS, SPEC_KIT, TASKS, WRONG_TASK
from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.script import blocker, section

DIAGRAM = "docs/rfc/img/flow.svg"
ILLUSTRATED = {PATH: f"{REFUNDS}\n![The flow](img/flow.svg)\n", DIAGRAM: svg("Tokens in the queue")}


def at(folder, files=SPEC_KIT):
    return {path.replace(FEATURE, folder): text for path, text in files.items()}


@pytest.mark.parametrize(
    ("folder", "files", "others"),
    [
        ("specs/refunds", "plan.md spec.md tasks.md", "checklists/requirements.md"),
        ("specs/feature/001-refunds", "spec.md contracts/api.yaml tasks.md", ""),
        (".claude/specs/refunds", "design.md requirements.md", ""),
        ("docs/plans/refunds", "design.md tasks.md notes.md", ""),
        ("docs/rfcs/0042-refunds", "README.md tasks.md", ""),
        ("conductor/tracks/refunds", "plan.md spec.md", "metadata.json"),
        ("docs", "architecture.md prd.md", "install.md"),
        ("docs", "prd/index.md prd/epic-1-refunds.md", ""),
        (FEATURE, "plan.md migration.md tasks/WP01.md", "._plan.md"),
        (".kiro/specs/refunds", "design.md research.md", "spec.json"),
        ("openspec/changes/refunds", "specs/refunds/spec.md", ""),
        ("_bmad-output/specs/spec-refunds", "SPEC.md stack.md", ".memlog.md"),
        ("keps/sig-auth/123-refunds", "README.md images/flow.md", ""),
    ],
)
def test_g1_a_folder_is_known_by_its_files(folder, files, others):
    wanted = tuple(f"{folder}/{name}" for name in files.split())
    [plan] = RepoConfig().plans_in([*wanted, *(f"{folder}/{name}" for name in others.split())])
    assert (plan.path, plan.files) == (folder, wanted)


@pytest.mark.parametrize(
    "paths",
    [
        "specs/http/spec.md specs/http/README.md",
        "docs/architecture.md docs/requirements.md docs/tasks.md",
        "docs/features/jobs/README.md docs/features/jobs/tasks.md",
        "tests/fixtures/specs/a/spec.md tests/fixtures/specs/a/tasks.md",
        "specs/001-login/notes.md",
    ],
)
def test_g5_a_lookalike_is_no_plan(paths):
    assert RepoConfig().plans_in(paths.split()) == []


async def test_g3_a_merged_folder_with_no_number_is_gated_and_a_lone_spec_is_not(stack, models):
    repo = stack.repo(files=at("specs/refunds", SPEC_KIT | {f"{FEATURE}/tasks.md": MENDED_TASKS}))
    models.finds(blocker(WRONG_TASK))
    lone = await repo.open_pr({"specs/http/spec.md": TASKS})
    assert (lone.check.conclusion, models.requests) == ("success", [])
    edit = await repo.open_pr({"specs/refunds/tasks.md": TASKS})
    assert (edit.check.conclusion, edit.thread("F1").path) == ("failure", "specs/refunds/tasks.md")


async def test_a_lone_spec_that_moves_among_the_plans_never_passed_the_gate(stack, models):
    models.finds(blocker(FLAW))
    repo = stack.repo(files={"specs/http/spec.md": REFUNDS})
    pr = await repo.open_pr({"specs/http/spec.md": None, "docs/rfcs/spec.md": REFUNDS})
    assert pr.check.conclusion == "failure"


@pytest.mark.parametrize("archive", ["specs/archive/001-refunds", "docs/plans/done/2026/001-refunds"])
async def test_g7_a_folder_moves_to_any_archive_for_free(stack, models, archive):
    pr = await stack.repo(files=SPEC_KIT).open_pr(dict.fromkeys(SPEC_KIT) | at(archive))
    assert (pr.check.conclusion, models.requests) == ("success", [])


async def test_a_link_in_a_plans_place_does_not_hide_a_folder(repo):
    files = {"notes/refunds/spec.md": REFUNDS, FEATURE: Symlink("../notes/refunds")}
    pr = await repo.open_pr(files)
    assert pr.check.conclusion == "action_required"
    assert f"{FEATURE} is a symbolic link" in pr.check.summary


def test_two_layouts_never_share_a_folder():
    config = RepoConfig(layouts=[{"folders": ["specs/*"], "files": ["spec.md", "tasks.md"]}])
    plans = config.plans_in(SPEC_KIT)
    assert [plan.files for plan in plans if plan.path == FEATURE] == [(f"{FEATURE}/spec.md", f"{FEATURE}/tasks.md")]


def test_init_suggests_one_pattern_for_folders_with_no_number():
    assert suggest([*at("specs/refunds"), *at("specs/payouts")]).found == [("specs/**/plan.md", 2)]


async def test_a_new_folder_costs_one_request_for_its_files(repo, github):
    await repo.open_pr(SPEC_KIT)
    assert len([request for request in github.requests if "/git/blobs/" in request.path]) == 1


@pytest.mark.parametrize(
    ("patch", "sha", "data"),
    [
        ("@@ -0,0 +1 @@\n+hello", "ce013625030ba8dba906f756967f9e9ca394464a", b"hello\n"),
        ("@@ -0,0 +1 @@\n+hello\n\\ No newline at end of file", "b6fc4c620b67d95f953a5c1c1230aaab5db5a1b0", b"hello"),
        ("@@ -0,0 +1 @@\n+hell", "ce013625030ba8dba906f756967f9e9ca394464a", None),
    ],
)
def test_a_patch_stands_for_a_file_only_if_it_has_its_bytes(patch, sha, data):
    assert ChangedFile(filename="a.md", status="added", sha=sha, patch=patch).added_bytes == data


async def test_g9_a_change_to_a_merged_plans_diagram_is_reviewed(repo, models):
    models.scope["proposal"] = "Refunds get an API."
    await (await repo.open_pr(ILLUSTRATED)).merge()
    asked = len(models.requests)
    moved_box = await repo.open_pr({DIAGRAM: ILLUSTRATED[DIAGRAM].replace('y="20"', 'y="25"')})
    assert (moved_box.check.conclusion, models.roles_asked(asked)) == ("success", [])

    def recheck(request):
        return {"findings": [blocker(FLAW)] if "Card numbers" in request.text else []}

    models.answers("rechecker", recheck)
    pr = await repo.open_pr({DIAGRAM: svg("Card numbers in the queue")})
    assert (pr.check.conclusion, models.roles_asked(asked)) == ("failure", ["judge", "rechecker"])
    await pr.comment("/panel override The queue is encrypted")
    assert pr.check.conclusion == "success"
    another = await repo.open_pr({DIAGRAM: svg("Card numbers in the log")})
    assert another.check.conclusion == "failure"


async def test_g4_a_recheck_of_files_alone_keeps_what_the_plan_proposes(repo, models):
    models.scope["proposal"] = "Refunds get an API."
    pr = await repo.open_pr(ILLUSTRATED)
    await pr.push({DIAGRAM: svg("Tokens in a table")})
    assert (pr.check.conclusion, len(models.asked("rechecker"))) == ("success", 1)
    assert "Refunds get an API." in pr.summary.body


async def test_g9_a_quote_from_a_drawing_links_to_no_line(repo, models):
    models.finds(blocker(FLAW, proof=[{"path": DIAGRAM, "quote": "Tokens in the queue"}]))
    pr = await repo.open_pr(ILLUSTRATED)
    assert f"/blob/{pr.head_sha}/{DIAGRAM}):" in pr.thread("F1").body


async def test_g9_models_get_a_quote_from_a_drawing_with_no_line(cli):
    cli.write(ILLUSTRATED)
    cli.models.finds(blocker(FLAW, proof=[{"path": DIAGRAM, "quote": "Tokens in the queue"}]))
    await cli("review", PATH)
    [finding] = section(cli.models.asked("judge")[0], "new-findings").values()
    assert finding["proof"] == [f"{DIAGRAM}: Tokens in the queue"]


async def test_a_terminal_follows_a_folder_that_shrinks_grows_and_moves(cli):
    cli.write(SPEC_KIT)
    cli.models.finds(blocker(WRONG_TASK))
    assert (await cli("review", FEATURE)).status == 1
    for name in ("plan.md", "spec.md", "research.md"):
        (cli.root / FEATURE / name).unlink()
    assert (await cli("review", FEATURE, "--dismiss", "F1 The processor removes doubles")).status == 0
    cli.write(SPEC_KIT)
    assert (await cli("review", FEATURE)).status == 0

    asked = len(cli.models.requests)
    shutil.move(FEATURE, "specs/002-refunds")
    [plan] = (await cli("review", "specs/002-refunds", "--json")).json["plans"]
    assert (plan["verdict"], [each["id"] for each in plan["closed"]]) == ("PASS", ["F1"])
    assert cli.models.roles_asked(asked) == []
