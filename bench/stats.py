"""How long the report takes for a month of 30 repositories and 2,000 reviews."""

import asyncio
import json
import subprocess
from collections import Counter
from datetime import UTC, datetime

from bench.month import simulate
from bench.rig import PLAN_PANEL, Row, rigged


async def measure(_plans):
    async with rigged() as rig:
        diary = await simulate(rig.stack.store, datetime.now(UTC))
        seconds, status = await rig.cli("stats", "--html", "report.html", cwd=rig.folder)
        assert status == 0
        printed = await asyncio.to_thread(subprocess.check_output, [*PLAN_PANEL, "stats", "--json"], env=rig.env())
        totals = json.loads(printed)["totals"]
        fates = Counter(fate for _, _, fate in diary.blockers.values())
        assert (totals["plans"], totals["reviews"]) == (len(diary.plans), diary.reviews)
        assert +Counter(totals["blockers"]) == fates + Counter(raised=fates.total())
        assert abs(totals["cost_usd"]["total"] - sum(usd for _, _, usd in diary.costs)) < 0.001
        size = (rig.folder / "report.html").stat().st_size / 1024
        note = f"{totals['plans']} plans, {fates.total()} blockers, a page of {size:.0f} KiB"
        yield Row("`stats --html` for 30 repositories and 2,000 reviews", seconds, "s", at_most=5, note=note)
