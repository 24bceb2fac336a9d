"""The options that several commands take."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
ViaAgent = Annotated[
    bool,
    typer.Option(
        "--via-agent",
        help="Use no key. Write requests for your coding agent, and exit 4 until it has answered.",
    ),
]
Answer = Annotated[
    list[str] | None, typer.Option(metavar="TEXT", help="Answer the questions that this task last raised.")
]
Repository = Annotated[str | None, typer.Option("--repo", metavar="OWNER/REPO", help="Only the service's runs there.")]


def refuse_ultra_via_agent(*, ultra: bool, via_agent: bool) -> None:
    if ultra and via_agent:
        raise typer.BadParameter("--ultra needs a second vendor's models, so it does not go with --via-agent.")
