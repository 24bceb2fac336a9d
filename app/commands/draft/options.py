from typing import Annotated

import typer

from app.local.options import Answer, Json, ViaAgent, refuse_ultra_via_agent


def command(
    task: Annotated[str, typer.Argument(help="What to plan, or `-` for standard input.")],
    answer: Answer = None,
    ultra: Annotated[bool, typer.Option("--ultra", help="Add other vendors' models, after an estimate.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Accept the estimate for --ultra.")] = False,
    via_agent: ViaAgent = False,
    as_json: Json = False,
) -> None:
    """Draft a plan from a task, review it and revise it. It becomes a new file in the `drafts` folder.

    Exit status: 0 PASS or NEEDS-WORK; 1 FAIL; 2 bad input; 3 questions, a decision to make or no review.
    """
    refuse_ultra_via_agent(ultra=ultra, via_agent=via_agent)
    from app.commands.draft.cli import draft_task
    from app.local.agent.rounds import run

    run(draft_task(task, answer or [], ultra=ultra, yes=yes, as_json=as_json), via_agent=via_agent, as_json=as_json)
