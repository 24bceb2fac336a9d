"""The options that several commands take."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Answer = Annotated[
    list[str] | None, typer.Option(metavar="TEXT", help="Answer the questions that this task last raised.")
]
Repository = Annotated[str | None, typer.Option("--repo", metavar="OWNER/REPO", help="Only the service's runs there.")]
