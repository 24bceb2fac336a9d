from pathlib import Path
from typing import Annotated

import typer

from app.local.options import Json, Repository

group = typer.Typer(
    help="The archive of runs: the service's, and those made in a terminal.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Target = Annotated[str, typer.Argument(help="A run's id, OWNER/REPO#NUMBER or OWNER/REPO.")]


@group.command("list")
def list_runs(
    repository: Repository = None,
    limit: Annotated[int, typer.Option(min=1, help="How many to show.")] = 30,
    as_json: Json = False,
) -> None:
    """List runs, newest first."""
    from app.cli.runs import history
    from app.local import terminal

    terminal.run(history.list_runs(repository, limit, as_json))


@group.command()
def show(target: Target, as_json: Json = False) -> None:
    """Show a run or a pull request, with who did what."""
    from app.cli.runs import history
    from app.local import terminal

    terminal.run(history.show(target, as_json))


@group.command()
def export(
    target: Target,
    to: Annotated[Path | None, typer.Option(metavar="FOLDER", help="In place of a new folder in .plan-panel.")] = None,
) -> None:
    """Write runs and their audit trail to a folder."""
    from app.cli.runs import history
    from app.local import terminal

    terminal.run(history.export(target, to))


@group.command()
def backup(file: Annotated[Path, typer.Argument(help="A new file, such as backup.jsonl.gz.")]) -> None:
    """Save the service's record to a file. It may be running."""
    from app.cli.runs import upkeep
    from app.local import terminal

    terminal.run(upkeep.back_up(file))


@group.command()
def restore(file: Annotated[Path, typer.Argument(help="A file that `runs backup` wrote.")]) -> None:
    """Add what a backup holds and Redis lacks. Nothing is overwritten."""
    from app.cli.runs import upkeep
    from app.local import terminal

    terminal.run(upkeep.restore(file))


@group.command()
def purge(
    repository: Annotated[str, typer.Argument(metavar="OWNER/REPO")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Delete all that the service has stored about a repository."""
    from app.cli.runs import upkeep
    from app.local import terminal

    terminal.run(upkeep.purge(repository, repository if yes else upkeep.ask_to_purge(repository)))
