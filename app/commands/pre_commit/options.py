from pathlib import Path
from typing import Annotated

import typer


def command(
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE...", help="The files of the commit.")] = None,
) -> None:
    """For pre-commit: review those of the files that config counts as plans.

    Exit status: 1 FAIL; 2 bad input; otherwise 0, also for a plan that could not be reviewed.
    """
    from app.commands.pre_commit.cli import review_commit
    from app.local import terminal

    terminal.run(review_commit(files or []))
