from typing import Annotated

import typer

from app.local.options import Json, ViaAgent


def command(
    plans: Annotated[list[str], typer.Argument(metavar="PLAN...", help="The plan or spec that the code implements.")],
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="Where the work began. Default: origin/HEAD, main or master.")
    ] = None,
    via_agent: ViaAgent = False,
    as_json: Json = False,
) -> None:
    """Check the working tree's changes against a plan.

    Exit status: 0 SHIP, 1 FIX-FIRST, 2 bad input, 3 not checked.
    """
    from app.commands.finalize.cli.main import run as finalize
    from app.local.agent.rounds import run

    run(finalize(plans, base, as_json=as_json), via_agent=via_agent, as_json=as_json)
