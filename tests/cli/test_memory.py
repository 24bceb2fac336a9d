"""What a plan's runs remember outlives another run at the same time, and a move of the project."""

import asyncio
import os
import sys

import pytest

from tests.support.plans import FLAW, REFUNDS, variant
from tests.support.script import blocker, dilemma

# Reviews plan.md as if at a terminal, and so waits at the prompt.
AT_A_PROMPT = (
    "from app.local import terminal; terminal.interactive = lambda: True; from app.cli.main import main; main()"
)


@pytest.fixture(autouse=True)
def failing_plan(cli):
    cli.write({"plan.md": REFUNDS})
    cli.models.finds(blocker(FLAW))
    cli.models.judges(decisions=[dilemma(FLAW, ["N1"])])


async def start(*args, **env):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    return await asyncio.create_subprocess_exec(sys.executable, *args, env=os.environ | env, **pipes)


async def test_a_second_run_on_a_plan_is_refused_until_the_first_is_gone(cli):
    cli.write({"other.md": variant(1)})
    first = await start("-c", AT_A_PROMPT, "review", "plan.md")
    try:
        await first.stdout.readuntil(b"leave it open")
        for command in (["review", "./plan.md", "--decide", "D1 B"], ["challenge", "plan.md"]):
            second = await cli(*command)
            assert (second.status, "Another run is working on plan.md" in second.err) == (3, True)
        assert (await cli("review", "plan.md", "--dry-run")).status == 0
        assert (await cli("review", "other.md")).status == 1
    finally:
        first.kill()
        await first.communicate()
    assert (await cli("review", "plan.md", "--decide", "D1 B")).status == 0


async def test_a_passing_run_passes_in_an_ascii_locale(cli):
    await cli("review", "plan.md")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run = await start("-m", "plan_panel", "review", "plan.md", "--decide", "D1 other Ask Zoë", **ascii_only)
    out, _ = await run.communicate()
    assert (run.returncode, "Ask Zoë" in out.decode()) == (0, True)


async def test_a_renamed_project_keeps_its_decisions(cli, monkeypatch):
    await cli("review", "plan.md")
    await cli("review", "plan.md", "--decide", "D1 B")
    asked = len(cli.models.requests)
    for name in ("renamed", "renamed again"):
        cli.root = cli.root.rename(cli.root.with_name(name))
        monkeypatch.chdir(cli.root)
        assert (await cli("review", "plan.md")).status == 0
    assert len(cli.models.requests) == asked


async def test_a_plan_from_elsewhere_lends_nothing_to_one_of_the_same_name(cli):
    elsewhere = cli.root.with_name("elsewhere")
    elsewhere.mkdir()
    (elsewhere / "plan.md").write_text(REFUNDS)
    await cli("review", "../elsewhere/plan.md")
    assert (await cli("review", "../elsewhere/plan.md", "--decide", "D1 B")).status == 0
    elsewhere.rename(cli.root.with_name("gone"))
    assert (await cli("review", "plan.md")).status == 1
