"""The command line's own time."""

import asyncio
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from app.config.paths import SUFFIXES
from app.local.project import Project
from bench.plans import plan_of
from bench.rig import Row, rigged
from tests.support import consulting

TRIES = 3
MOST_FILES_IN_A_COMMIT = 2_000
NO_CALL_SECONDS = 0.7
BEYOND_THE_SDK_SECONDS = 0.5
SDKS = {"anthropic": "anthropic", "openai": "openai", "gemini": "google.genai"}


async def measure(plans):
    async with rigged() as rig:

        async def best(*args, text=""):
            times = []
            for _ in range(TRIES):
                folder = Path(tempfile.mkdtemp(dir=rig.folder))
                (folder / "plan.md").write_text(text)
                seconds, status = await rig.cli(*args, cwd=folder)
                assert status in (0, 1)
                times.append(seconds)
            return min(times)

        yield Row("plan-panel --help", await best("--help"), "s", at_most=0.3)
        fixed = await best("review", "plan.md", text=plan_of(1))
        yield Row("plan-panel review of 1 KB: Python, imports and the SDK", fixed, "s")
        largest = max(plans.values(), key=len)
        for text, target in ((largest, 0.5), (plan_of(400), None)):
            seconds = await best("review", "plan.md", text=text) - fixed
            yield Row(f"Local work on {len(text.encode()) / 1000:.0f} KB, on top of that", seconds, "s", at_most=target)


def _project(rig):
    folder = Path(tempfile.mkdtemp(dir=rig.folder))
    for path, text in (consulting.PROJECT | {"plan.md": plan_of(14)}).items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    return folder


async def _import_seconds(module):
    """From starting Python until the module is loaded."""
    started = time.time()
    code = f"import {module}, time; print(time.time())"
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", code, stdout=subprocess.PIPE)
    printed, _ = await process.communicate()
    return float(printed) - started


def hook_event(folder, plan):
    return json.dumps({"cwd": str(folder), "tool_name": "ExitPlanMode", "tool_input": {"plan": plan}})


async def _without_a_call(rig, folder, label):
    async def fastest(*args, statuses, stdin=""):
        asked = len(rig.models.requests)
        seconds, status = min([await rig.cli(*args, cwd=folder, stdin=stdin) for _ in range(TRIES)])
        assert status in statuses and len(rig.models.requests) == asked
        return seconds

    times = {
        "--dry-run": await fastest("review", "plan.md", "--dry-run", statuses=[0]),
        "--via-agent": await fastest("review", "plan.md", "--via-agent", statuses=[4]),
    }
    await rig.cli("review", "plan.md", cwd=folder)
    times["an unchanged plan"] = await fastest("review", "plan.md", statuses=[0, 1])
    times["pre-commit, an unchanged plan"] = await fastest("pre-commit", "plan.md", statuses=[0, 1])
    others = [path for path in Project(folder).sizes if not path.endswith(SUFFIXES)][:MOST_FILES_IN_A_COMMIT]
    times[f"pre-commit, no plan among its files ({len(others):,})"] = await fastest(
        "pre-commit", "--", *others, statuses=[0]
    )
    event, asked = hook_event(folder, (folder / "plan.md").read_text()), len(rig.models.requests)
    await rig.cli("hook", cwd=folder, stdin=event)
    assert len(rig.models.requests) > asked
    times["hook, an unchanged plan"] = await fastest("hook", statuses=[0], stdin=event)
    for name, seconds in times.items():
        yield Row(f"{label}: {name}", seconds, "s", at_most=NO_CALL_SECONDS)
    yield Row(f"{label}: plans", await fastest("plans", statuses=[0]), "s")


async def measure_checkouts(trees, plans):
    """The commands that ask no model, in a copy of each tree, on the first of the plans."""
    for tree in trees:
        async with rigged() as rig:
            folder = shutil.copytree(tree, rig.folder / "checkout", symlinks=True)
            (folder / "plan.md").write_text(next(iter(plans.values())))
            async for row in _without_a_call(rig, folder, f"CLI in {tree.name}"):
                yield row


async def measure_start(_plans):
    """What an agent waits for each time that it calls the command, on a 14 KB plan."""
    async with rigged() as rig:
        async for row in _without_a_call(rig, _project(rig), "CLI with no model call"):
            yield row

        arrivals = []
        for role in ("scoper", "architect", "qa"):
            rig.models.answers(role, lambda _: arrivals.append(time.perf_counter()))
        for vendor, module in SDKS.items():
            variables = dict.fromkeys(rig.models.server.env(), "") | rig.models.server.env(vendor)
            times = []
            floors = []
            for _ in range(TRIES):
                folder = _project(rig)
                arrivals.clear()
                started = time.perf_counter()
                await rig.cli("review", "plan.md", cwd=folder, **variables)
                times.append(arrivals[0] - started)
                floors.append(await _import_seconds(module))
            assert rig.models.requests[-1].provider == vendor
            note = f"{min(times):.2f} s, and importing {module} alone takes {min(floors):.2f} s"
            measure = f"CLI to its first request to {vendor}, beyond the SDK's import"
            yield Row(measure, min(times) - min(floors), "s", at_most=BEYOND_THE_SDK_SECONDS, note=note)
