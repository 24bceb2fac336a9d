from typing import Annotated

import typer


def command(as_json: Annotated[bool, typer.Option("--json", help="Print the list as JSON.")] = False) -> None:
    """List what counts as a plan in this checkout, and why. No model is asked."""
    from app.commands.plans.cli import list_plans
    from app.local import terminal

    terminal.run(list_plans(as_json=as_json))
