from typing import Annotated

import typer

group = typer.Typer(
    help="The skill that teaches a coding agent to use Plan Panel.", no_args_is_help=True, rich_markup_mode=None
)


@group.command()
def install(
    user: Annotated[bool, typer.Option("--user", help="For all your projects, and not only this one.")] = False,
) -> None:
    """Put the skill where Claude Code, Codex, Copilot and Cursor look. Run it again after an upgrade.

    Exit status: 0 installed; 1 a copy that someone edited was left alone; 2 a folder cannot be written.
    """
    from app.commands.skill.cli import install_skill
    from app.local import terminal

    terminal.run(install_skill(for_user=user))
