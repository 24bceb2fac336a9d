from app.cli.commands.options import Json, Repository


def command(repository: Repository = None, as_json: Json = False) -> None:
    """Show what became of each role's findings, and what the role cost."""
    from app.cli import terminal
    from app.cli.runs import stats

    terminal.run(stats.stats(repository, as_json))
