"""serve, web and worker as processes."""

import asyncio
import os
import resource
import signal
import socket
import sys
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import uvicorn
import uvloop

from app import logs
from app.settings import Settings, SettingsError
from app.store.connection import Connection, NewerFormat, Unavailable
from app.store.private import redis_url

BAD_SETTINGS = 2


def _run(main: Coroutine[Any, Any, None]) -> None:
    # Each model call in flight holds a socket.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(8192, hard) if hard > 0 else 8192), hard))
    try:
        uvloop.run(main)
    except (SettingsError, NewerFormat) as error:
        print(f"plan-panel: {error}", file=sys.stderr)
        sys.exit(BAD_SETTINGS)


def _stop_on_signals() -> asyncio.Event:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


def run_worker(*, supervised: bool) -> None:
    from app.cli.models import model_settings
    from app.worker import work

    async def main() -> None:
        settings, stop = Settings.load(), _stop_on_signals()
        logs.configure(settings.log_level)
        if missing := [name for name in settings.missing_credentials if name != "GITHUB_WEBHOOK_SECRET"]:
            raise SettingsError(f"Set {' and '.join(missing)}, or run `plan-panel serve` to register an App.")
        if supervised:  # the pipe closes when `serve` ends, however it ends
            loop = asyncio.get_running_loop()

            def orphaned() -> None:
                loop.remove_reader(0)
                stop.set()

            loop.add_reader(0, orphaned)
        async with redis_url(settings) as url:
            await work(settings, model_settings(), url, stop)

    _run(main())


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield


def run_web(host: str, port: int, *, with_worker: bool) -> None:
    from app.web.app import create_app

    async def main() -> None:
        settings, stop = Settings.load(), _stop_on_signals()
        logs.configure(settings.log_level)
        listener = _listen(host, port)
        async with redis_url(settings) as url:
            connection = Connection(url)
            with suppress(*Unavailable):  # webhooks get a 503 until it is there
                await connection.check_format()
            app = create_app(settings, connection)
            server = _Server(
                uvicorn.Config(
                    app, log_config=None, access_log=False, ws="none", lifespan="off", timeout_graceful_shutdown=5
                )
            )
            print(f"Listening on http://{host}:{listener.getsockname()[1]}", file=sys.stderr)
            serving = asyncio.create_task(server.serve([listener]))
            try:
                await (_supervise_worker(url, stop) if with_worker else stop.wait())
            finally:
                server.should_exit = True
                await serving
                await connection.aclose()

    _run(main())


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise SettingsError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None


async def _supervise_worker(url: str, stop: asyncio.Event) -> None:
    """In a process of its own, so that no review delays an acknowledgement."""
    stopping = asyncio.create_task(stop.wait())
    while not stop.is_set():
        command = [sys.executable, "-P", "-m", "app", "worker", "--supervised"]
        worker = await asyncio.create_subprocess_exec(
            *command, stdin=asyncio.subprocess.PIPE, env=os.environ | {"REDIS_URL": url}
        )
        ending = asyncio.create_task(worker.wait())
        await asyncio.wait([stopping, ending], return_when=asyncio.FIRST_COMPLETED)
        assert worker.stdin is not None
        worker.stdin.close()
        if await ending == BAD_SETTINGS:
            raise SettingsError("The worker cannot start.")
        await asyncio.wait([stopping], timeout=1)
