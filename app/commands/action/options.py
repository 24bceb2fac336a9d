from pathlib import Path
from typing import Annotated, Literal

import typer


def command(
    memory: Annotated[Path, typer.Option(metavar="FOLDER", help="Where the memory is kept between runs.")],
    url: Annotated[str, typer.Argument(help="The pull request's URL. In a merge queue it may be empty.")] = "",
    mode: Annotated[
        Literal["lite", "standard", "ultra"] | None,
        typer.Option(case_sensitive=False, help="In place of the config's."),
    ] = None,
    now: Annotated[bool, typer.Option("--now", help="Review what is held back, as /panel does.")] = False,
) -> None:
    """Do one run of the GitHub Action. action.yml calls this."""
    from app.commands.action.main import run_action
    from app.commands.review.case import ReviewOptions
    from app.local import terminal

    terminal.run(run_action(url, memory, ReviewOptions(mode), now=now))
