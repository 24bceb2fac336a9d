import sys

import typer


def command() -> None:
    """For Claude Code's PreToolUse hook on ExitPlanMode: review the plan, and send blockers back at most twice.

    It reads the event on standard input. On any error the plan goes on to you, with a word that it was not reviewed.
    """
    if sys.stdin.isatty():
        raise typer.BadParameter(
            "Claude Code runs this command, and gives it an event. To review a file, use `review`."
        )
    from app.commands.hook.cli import run as hook
    from app.local.terminal import run

    run(hook(sys.stdin.buffer.read()))
