"""The command line's own time."""

import tempfile
from pathlib import Path

from bench.plans import plan_of
from bench.rig import Row, rigged

TRIES = 3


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
