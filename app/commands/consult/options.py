from pathlib import Path
from typing import Annotated

import typer

from app.local.options import ViaAgent


def command(
    task: Annotated[str | None, typer.Argument(help="The need, in words. Leave it out to continue.")] = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="The run folder to continue from. Default: the newest.")
    ] = None,
    approve: Annotated[bool, typer.Option("--approve", help="Approve the text that is waiting.")] = False,
    changes: Annotated[str | None, typer.Option(metavar="TEXT", help="Ask for changes to it.")] = None,
    decide: Annotated[
        list[str] | None, typer.Option(metavar="D1=ANSWER", help="A letter, or your own words. Repeat it for each.")
    ] = None,
    via_agent: ViaAgent = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON, and ask nothing.")] = False,
) -> None:
    """Work a need into requirements, a design and specs.

    In a terminal it asks for each approval. Elsewhere it stops with status 3 until you run it again with the answer.
    """
    from app.commands.consult.cli.main import run as consult
    from app.commands.consult.cli.replies import AnswerFlags
    from app.local.agent.rounds import run

    run(
        consult(task, resume, AnswerFlags(approve, changes, decide or []), as_json=as_json),
        via_agent=via_agent,
        as_json=as_json,
    )
