from typing import Annotated

import typer

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(help="The port to listen on.", min=0, max=65535)]


def serve(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Run the App: the web process and a worker."""
    from app.cli.serve import run_web

    run_web(host, port, with_worker=True)


def web(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Run only the half that receives webhooks."""
    from app.cli.serve import run_web

    run_web(host, port, with_worker=False)


def worker(supervised: Annotated[bool, typer.Option(hidden=True)] = False) -> None:
    """Run only the half that reviews."""
    from app.cli.serve import run_worker

    run_worker(supervised=supervised)
