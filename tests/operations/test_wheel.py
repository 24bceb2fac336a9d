"""The built wheel, installed beside a project that has its own app, handlers, roles and templates."""

import asyncio
import json
import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import Distribution
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.operations.process import ROOT, started
from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.script import blocker
from tests.support.stack import until

SHARED_NAMES = ("app", "handlers", "roles", "templates")


def write_project(folder):
    for name in SHARED_NAMES:
        (folder / name).mkdir()
        (folder / name / "__init__.py").write_text("OWNER = 'the project'\n")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    with ZipFile(next(folder.glob("*.whl"))) as archive:
        yield archive


@pytest.fixture(scope="module")
def program(wheel, tmp_path_factory):
    """`plan-panel` in a new environment, which borrows this one's libraries but not its checkout."""
    home = tmp_path_factory.mktemp("venv")
    venv.create(home, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
    wheel.extractall(packages)
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    write_project(packages)

    [entry] = Distribution.at(next(packages.glob("*.dist-info"))).entry_points
    script = home / "bin" / entry.name
    script.write_text(f"#!{home}/bin/python\nfrom {entry.module} import {entry.attr}\n{entry.attr}()\n")
    script.chmod(0o755)
    return script


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working directory. It is also on PYTHONPATH, and its `app` is imported as Python starts."""
    folder = tmp_path / "theirs"
    folder.mkdir()
    write_project(folder)
    (folder / "sitecustomize.py").write_text("import app\n")
    monkeypatch.setenv("PYTHONPATH", str(folder))
    return folder


async def run(*command, cwd):
    return await asyncio.to_thread(subprocess.run, command, cwd=cwd, capture_output=True, text=True)


def test_the_wheel_takes_only_its_own_name(wheel):
    top_level = {name.split("/")[0] for name in wheel.namelist() if ".dist-info/" not in name}
    assert top_level == {"plan_panel"}


async def test_the_project_still_imports_its_own_packages(program, tmp_path):
    code = f"print({{__import__(name).OWNER for name in {SHARED_NAMES}}})"
    result = await run(program.with_name("python"), "-c", code, cwd=tmp_path)
    assert result.stdout == "{'the project'}\n"


async def test_serve_and_its_worker_review_a_pull_request(program, project, idle_stack):
    idle_stack.models.finds(blocker(FLAW))
    async with started("serve", "--port", "0", env=idle_stack.env(), program=program, cwd=project) as serve:
        idle_stack.github.webhook_urls = [f"{await serve.url()}/webhook"]
        pr = idle_stack.github.repo().open_pr({PATH: REFUNDS})
        assert await until(lambda: pr.check and pr.check.conclusion) == "failure"


async def test_the_skill_is_installed(program, project):
    await run(program, "skill", "install", cwd=project)
    skill = (ROOT / "plugins/plan-panel/skills/plan-panel/SKILL.md").read_text()
    assert (project / ".agents/skills/plan-panel/SKILL.md").read_text() == skill


async def test_the_demo_plays(program, project):
    result = await run(program, "demo", "--once", cwd=project)
    assert (result.returncode, result.stderr) == (0, "")
    assert "The service was real." in result.stdout


async def test_eval_scores_a_case(program, project, cli):
    key = {"flaws": [{"id": "paid-twice", "severity": "blocker", "quote": FLAW, "what": "A retry pays again."}]}
    cli.write({"keys/refunds/flawed.md": REFUNDS, "keys/refunds/key.json": json.dumps(key)})
    cli.models.finds(blocker(FLAW))
    cli.models.answers("matcher", lambda _: {"matches": [{"id": "N1", "same_as": ["paid-twice"]}]})

    result = await run(program, "eval", cli.root / "keys", "--arm", "lite", "--json", "--out", "scores", cwd=project)

    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["measures"]["blockers_found"]["lite"]["value"] == 1
    assert list((project / "scores").glob("*.svg"))
