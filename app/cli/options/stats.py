from app.local.options import Json, Repository


def command(repository: Repository = None, as_json: Json = False) -> None:
    """Show what became of each role's findings, and what the role cost."""
    from app.cli.runs import stats
    from app.local import terminal

    terminal.run(stats.stats(repository, as_json))
