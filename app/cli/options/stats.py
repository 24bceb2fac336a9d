from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from app.local.options import Json, Repository


class Grouping(StrEnum):
    repo = "repo"
    role = "role"
    week = "week"


def command(
    repository: Repository = None,
    since: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Count from then: 30d, 2027-01-31, last month.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="WHEN", help="Count up to then, with all of that day.")] = None,
    timezone: Annotated[str, typer.Option(metavar="ZONE", help="For dates and weeks, such as Europe/Berlin.")] = "UTC",
    by: Annotated[Grouping, typer.Option(case_sensitive=False, help="What each row is.")] = Grouping.role,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the report as one web page.")] = None,
    as_json: Json = False,
) -> None:
    """Show the plans reviewed, what became of their blockers, and the time and cost."""
    from app.cli.runs import stats
    from app.local import terminal

    terminal.run(stats.stats(repository, since, until, timezone, by.value, html, as_json))
