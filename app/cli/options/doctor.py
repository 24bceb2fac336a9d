from typing import Annotated

import typer

from app.local.options import Json


def command(
    repository: Annotated[
        str | None, typer.Argument(metavar="[OWNER/REPO]", help="Also check this repository's config and rules.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Check the set-up, and say how to fix each fault.

    Run it with the service's environment. It puts one short, paid question to each model, and exits 1 on a failure.
    """
    from app.cli.doctor.main import doctor
    from app.local import terminal

    terminal.run(doctor(repository, as_json))
