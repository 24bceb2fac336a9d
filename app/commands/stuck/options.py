from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from app.local.options import Json, ViaAgent


class TriedBy(StrEnum):
    standard = "standard"
    top = "top"
    people = "people"


def command(
    text: Annotated[list[str] | None, typer.Argument(help="What you want, and what you have tried.")] = None,
    tier: Annotated[TriedBy | None, typer.Option(help="Whose attempts failed.", case_sensitive=False)] = None,
    log: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Output of a failed check. Repeatable.")
    ] = None,
    via_agent: ViaAgent = False,
    as_json: Json = False,
) -> None:
    """Ask a quorum of models for three different ways forward.

    It reads the last commits, the earlier runs in this folder, and the logs. It spends at most $5.
    """
    from app.commands.stuck.cli.main import run as stuck
    from app.local.agent.rounds import run

    run(stuck(" ".join(text or []), tier, log or [], as_json=as_json), via_agent=via_agent, as_json=as_json)
