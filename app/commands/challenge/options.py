from typing import Annotated

import typer

from app.local.options import Answer, Json, ViaAgent


def command(
    file: Annotated[str | None, typer.Argument(help="The plan's file or folder, or `-` for standard input.")] = None,
    from_task: Annotated[
        str | None, typer.Option(metavar="TEXT", help="First write the plan, as a new file in the `drafts` folder.")
    ] = None,
    answer: Answer = None,
    apply: Annotated[bool, typer.Option("--apply", help="Make the edits in the plan itself.")] = False,
    via_agent: ViaAgent = False,
    as_json: Json = False,
) -> None:
    """Have one model attack a plan and another answer each point. You see what is yours to decide.

    Exit status: 0 done; 2 bad input; 3 questions, a high-priority decision to make or no answer from a model.
    """
    if (file is None) == (from_task is None):
        raise typer.BadParameter("Give either FILE or --from-task TEXT.")
    if answer and from_task is None:
        raise typer.BadParameter("--answer goes with --from-task.")
    from app.commands.challenge.cli import challenge_file, challenge_from_task
    from app.local.agent.rounds import run

    if file is None:
        run(challenge_from_task(from_task or "", answer or [], as_json=as_json), via_agent=via_agent, as_json=as_json)
    else:
        run(challenge_file(file, apply=apply, as_json=as_json), via_agent=via_agent, as_json=as_json)
