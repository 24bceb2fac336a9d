from typing import Annotated

import typer


def command(
    repository: Annotated[str, typer.Argument(metavar="OWNER/REPO", help="A scratch repository that has the App.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    timeout: Annotated[int, typer.Option(metavar="SECONDS", min=1, help="The longest wait for a review.")] = 600,
) -> None:
    """Play a pull request's life against the running service, and check what Plan Panel assumes of GitHub.

    Run it with the service's environment, and with your own token in GITHUB_TOKEN. It says what it will create and
    spend, and asks first. It prints a report that is fit to paste into a bug, and exits 1 on a failure.
    """
    from app.cli.selftest.main import selftest
    from app.local import terminal

    terminal.run(selftest(repository, yes, timeout))
