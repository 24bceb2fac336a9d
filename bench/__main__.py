import argparse
import json
import os
import platform
import resource
from dataclasses import asdict
from pathlib import Path

import uvloop

from bench import code, commands, intake, local, money, service, stats, storage, talk
from bench.plans import plan_of

PARTS = {
    "intake": intake.measure,
    "service": service.measure,
    "load": service.measure_load,
    "storage": storage.measure,
    "stats": stats.measure,
    "code": code.measure,
    "money": money.measure,
    "talk": talk.measure,
    "local": local.measure,
    "start": local.measure_start,
    "checkout": local.measure_checkouts,
    "commands": commands.measure,
    "terminal": commands.measure_terminal_only,
    "shapes": commands.measure_shapes,
}


async def main(options):
    plans = {file.name: file.read_text() for file in options.plan} or {f"{n} KB": plan_of(n, n) for n in (3, 170)}
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| Measure | Result | Target | |\n|---|---|---|---|")
    inputs = {"code": [options.tree], "checkout": [options.tree, plans]}
    rows = []
    for name in options.only or PARTS:
        async for row in PARTS[name](*inputs.get(name, [plans])):
            target = "" if row.met is None else f"≤ {row.at_most:g}" if row.at_least is None else f"≥ {row.at_least:g}"
            note = f"{'**missed** ' if row.met is False else ''}{row.note}"
            print(f"| {row.measure} | {row.value:.3g} {row.unit} | {target} | {note} |", flush=True)
            rows.append(asdict(row) | {"met": row.met})
    return rows


parser = argparse.ArgumentParser(prog="python -m bench", description="Measure speed and simulated cost.")
parser.add_argument("--only", action="append", choices=PARTS, help="run only this part; repeatable")
parser.add_argument("--plan", action="append", type=Path, default=[], help="time commands on this file; repeatable")
parser.add_argument(
    "--tree", action="append", type=Path, default=[], help="fetch, search and work in this folder; repeatable"
)
parser.add_argument("--json", type=Path, help="also write the rows to this file")
arguments = parser.parse_args()
resource.setrlimit(resource.RLIMIT_NOFILE, (4096, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
measured = uvloop.run(main(arguments))
if arguments.json:
    arguments.json.write_text(json.dumps(measured, indent=2) + "\n")
