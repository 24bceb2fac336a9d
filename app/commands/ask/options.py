from typing import Annotated

import typer

from app.local.options import Json, ViaAgent


def command(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A plan, or `-` for standard input.")],
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="What you want to know, or to object.")],
    via_agent: ViaAgent = False,
    as_json: Json = False,
) -> None:
    """Ask about a plan or its last review. The answer quotes the plan and the code.

    An objection to an open finding is heard as a dispute, and may withdraw it.
    """
    from app.commands.ask.cli import run as ask
    from app.local.agent.rounds import run

    asked = " ".join(question)
    run(ask(file, asked, as_json=as_json), via_agent=via_agent, as_json=as_json, about=asked)
