from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class ArmName(StrEnum):
    panel = "panel"
    lite = "lite"
    agent = "agent"


def command(
    folder: Annotated[
        Path, typer.Argument(help="Holds a folder for each case: key.json, flawed.md and perhaps sound.md.")
    ],
    case: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this case. Repeatable.")] = None,
    arm: Annotated[list[ArmName] | None, typer.Option(help="Only this way of reviewing. Repeatable.")] = None,
    repeat: Annotated[int, typer.Option(min=1, max=20, help="Runs of each case, each with fresh answers.")] = 1,
    no_fix: Annotated[bool, typer.Option("--no-fix", help="Do not push the sound plan over the flawed one.")] = False,
    no_cost: Annotated[bool, typer.Option("--no-cost", help="Leave out real time and bills.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Where to write the table, JSON and chart.")
    ] = None,
    clones: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Read repositories from FOLDER/OWNER/NAME, not from GitHub.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every finding and its match as JSON.")] = False,
) -> None:
    """Score the panel, the lite panel and a coding agent against answer keys.

    A case takes up to eight reviews, each within the limit for one run. The exit status is 3 if any of them failed.
    """
    from app.cli.evaluate import evaluate
    from app.local.terminal import run

    switches = {"push_fix": not no_fix, "with_cost": not no_cost, "as_json": as_json}
    run(evaluate(folder, case or [], arm or [], repeat, out, clones, **switches))
