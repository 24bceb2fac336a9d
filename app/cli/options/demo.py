from typing import Annotated

import typer


def command(
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="A plan of your own. Needs a model key.", show_default=False)
    ] = None,
    once: Annotated[bool, typer.Option("--once", help="Play the story in the terminal, then exit.")] = False,
    port: Annotated[int, typer.Option(help="The page's port; 0 takes a free one.", min=0, max=65535)] = 0,
) -> None:
    """Try the App on a local pull request, with no GitHub account.

    With a model key it uses real models. With none it replays recorded, model-written answers for a sample RFC.
    """
    from app.cli.demo import demo
    from app.local.terminal import run

    run(demo(file, once=once, port=port))
