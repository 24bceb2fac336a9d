from typing import Annotated

import typer


def command(
    schema: Annotated[bool, typer.Option("--schema", help="Print the config's JSON Schema instead.")] = False,
) -> None:
    """Write a commented .github/plan-panel.yml for this repository, and its schema for editors."""
    from app.cli.init import initialise
    from app.local import terminal

    terminal.run(initialise(only_schema=schema))
