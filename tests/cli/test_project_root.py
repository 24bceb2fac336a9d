"""The command line finds its project, its config and its memory from any folder in it."""

import shutil

import pytest

from app.local.project import Project
from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.script import blocker

CONFIG = ".github/plan-panel.yml"


@pytest.fixture(params=["checkout", "zip"])
def project(request, cli):
    cli.write({PATH: REFUNDS, CONFIG: "redact: [Postgres]\n", ".gitignore": "local.py\n"})
    if request.param == "checkout":
        Project(cli.root).git("init", "-q")
    cli.models.finds(blocker(FLAW))
    return cli.root


async def test_e17_a_subfolder_has_the_memory_and_config_of_the_root(cli, project, monkeypatch):
    monkeypatch.chdir(project / "docs/rfc")
    first = await cli("review", "refunds.md", "--json")
    assert (first.status, first.json["plans"][0]["folder"].startswith("../../.plan-panel/")) == (1, True)
    assert not any("Postgres" in request.text for request in cli.models.requests)
    asked = len(cli.models.requests)

    monkeypatch.chdir(project)
    assert (await cli("review", PATH, "--dismiss", "F1 The processor dedupes")).status == 0
    monkeypatch.chdir(project / "docs")
    assert (await cli("review", "rfc/refunds.md")).status == 0
    assert len(cli.models.requests) == asked


async def test_e17_a_run_that_an_earlier_release_left_in_a_subfolder_is_found(cli, project, data_dir):
    await cli("review", PATH)
    await cli("review", PATH, "--dismiss", "F1 The processor dedupes")
    (project / ".plan-panel").rename(project / "docs/.plan-panel")
    shutil.rmtree(data_dir)
    assert (await cli("review", PATH)).status == 0


async def test_e17_a_run_from_a_subfolder_that_was_taken_for_the_root_is_found(cli, monkeypatch):
    cli.write({PATH: REFUNDS})
    cli.models.finds(blocker(FLAW))
    monkeypatch.chdir(cli.root / "docs")
    await cli("review", "rfc/refunds.md")
    await cli("review", "rfc/refunds.md", "--dismiss", "F1 The processor dedupes")

    cli.write({".gitignore": "local.py\n"})
    monkeypatch.chdir(cli.root)
    assert (await cli("review", PATH)).status == 0


async def test_e17_no_ignored_file_of_a_zip_is_sent(cli):
    plan = f"{REFUNDS}\nSee `pay.py` and `local.py`.\n"
    cli.write({PATH: plan, ".gitignore": "local.py\n", "local.py": "LOCAL = 1\n", "pay.py": "PAY = 1\n"})
    sent = (await cli("review", PATH, "--show-text")).out
    assert "PAY = 1" in sent and "LOCAL = 1" not in sent


def test_e17_a_home_folder_is_no_project(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".gitignore").write_text(".DS_Store\n")
    (tmp_path / "notes").mkdir()
    monkeypatch.chdir(tmp_path / "notes")
    assert Project.around().root == tmp_path / "notes"


@pytest.mark.parametrize("command", ["finalize", "review", "challenge"])
async def test_a_plan_pasted_in_place_of_its_name_is_bad_input(cli, command):
    result = await cli(command, "word " * 70)
    assert result.status == 2 and "File name too long" in result.err
