from typing import Annotated

import typer

from app.local.options import Json


def command(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Plans, `-` for standard input, or a pull request's URL.")
    ],
    lite: Annotated[bool, typer.Option("--lite", help="Only the architect and QA.")] = False,
    ultra: Annotated[bool, typer.Option("--ultra", help="Add other vendors' models.")] = False,
    roles: Annotated[str, typer.Option(metavar="a,b|+a,-b", help="Replace or adjust the roles.")] = "",
    force: Annotated[bool, typer.Option("--force", help="Review the whole plan again, with fresh answers.")] = False,
    dismiss: Annotated[
        list[str] | None, typer.Option(metavar="'F3 REASON'", help="Close a finding of the last review.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be sent, and the likely cost.")] = False,
    as_json: Json = False,
    github: Annotated[bool, typer.Option("--github", help="Write GitHub Actions annotations and a summary.")] = False,
) -> None:
    """Review plans. A plan that was reviewed in this folder before is reviewed as an edit.

    Exit status: 0 PASS or NEEDS-WORK; 1 FAIL; 2 bad input; 3 NOT REVIEWED, UNCERTAIN or a decision to make.
    """
    if lite and ultra:
        raise typer.BadParameter("Choose --lite or --ultra, not both.")
    from app.commands.review.case import Order
    from app.commands.review.cli.main import Options, review_files
    from app.local import terminal

    specs = tuple(roles.lower().replace(",", " ").split())
    order = Order("lite" if lite else "ultra" if ultra else None, specs, force, may_override=True)
    terminal.run(review_files(files, Options(order, dismiss or [], dry_run, as_json, github)))
