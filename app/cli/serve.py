"""serve, web and worker as processes."""

import asyncio
import os
import resource
import socket
import sys
from collections.abc import AsyncIterator, Awaitable, Coroutine, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from typing import Any

import structlog
import uvicorn
import uvloop
from starlette.types import ASGIApp

from app import logs
from app.cli.memory import settle_collector, share_one_heap
from app.cli.signals import on_stop_signal
from app.local.model_settings import model_settings
from app.settings import Settings, SettingsError
from app.store.connection import Connection, NewerFormat, Unavailable
from app.store.private import redis_url
from app.store.requirements import check_requirements
from app.web.model_key import missing_model_warning

BAD_SETTINGS = 2
SECRET = "GITHUB_WEBHOOK_SECRET"
CREDENTIALS = 3
OPEN_FILES = 8192
EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
log = structlog.get_logger()


def _run(main: Coroutine[Any, Any, None]) -> None:
    share_one_heap()
    # Each model call in flight holds a socket.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = min(OPEN_FILES, hard) if hard > 0 else OPEN_FILES
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))
    try:
        uvloop.run(main)
    except (SettingsError, NewerFormat) as error:
        _tell(f"plan-panel: {error}")
        sys.exit(BAD_SETTINGS)


def _tell(line: str) -> None:
    print(line, file=sys.stderr)


def _stop_on_signals() -> asyncio.Event:
    stop = asyncio.Event()
    on_stop_signal(stop.set)
    return stop


async def _wait_for_any(*waits: Awaitable[object]) -> None:
    done, others = await asyncio.wait(map(asyncio.ensure_future, waits), return_when=asyncio.FIRST_COMPLETED)
    for task in others:
        task.cancel()
    done.pop().result()  # raises what it raised


def _require(missing: list[str]) -> None:
    if missing:
        raise SettingsError(
            f"Set {' and '.join(missing)}. To register a new App instead, "
            "run `plan-panel serve` with none of the App's credentials set."
        )


def _mention_missing_model() -> None:
    if warning := missing_model_warning():
        _tell(warning)


def _mention_unfinished_setup(settings: Settings) -> None:
    from app.web.unfinished import UnfinishedSetup

    if earlier := UnfinishedSetup(settings.data_dir).load():
        _tell(
            "An earlier set-up was not finished. If it created an App on GitHub, this server has no key for it: "
            f"delete it at {earlier.apps_page}"
        )


def run_worker(*, supervised: bool) -> None:
    async def main() -> None:
        settings = Settings.load()
        stop = _stop_on_signals()
        logs.configure(settings.log_level)
        _require([name for name in settings.missing_credentials if name != SECRET])
        if supervised:
            _stop_when_input_closes(stop)
        else:
            _mention_missing_model()
        from app.worker.main import work

        async with redis_url(settings) as url:
            await work(settings, model_settings(), url, stop, once_loaded=settle_collector)

    _run(main())


def _stop_when_input_closes(stop: asyncio.Event) -> None:
    """Sets `stop` when standard input closes, which it does however `serve` ends."""
    loop = asyncio.get_running_loop()

    def orphaned() -> None:
        loop.remove_reader(0)
        stop.set()

    loop.add_reader(0, orphaned)


def run_web(host: str, port: int, *, with_worker: bool) -> None:
    from app.web.app import create_app
    from app.web.setup import Invitation

    async def main() -> None:
        settings = Settings.load()
        stop = _stop_on_signals()
        logs.configure(settings.log_level)
        invitation = Invitation() if len(settings.missing_credentials) == CREDENTIALS else None
        if invitation:
            settings.save({})  # GitHub hands the key over once, so find out now that it can be kept
        else:
            _require([name for name in settings.missing_credentials if with_worker or name == SECRET])
        if with_worker:
            _mention_missing_model()
        listener = _listen(host, port)
        async with redis_url(settings) as url, aclosing(Connection(url)) as connection:
            with suppress(*Unavailable):  # webhooks get a 503 until it is there
                await check_requirements(connection)
                await connection.claim_format()
            async with _serving(create_app(settings, connection, invitation), listener):
                _tell(f"Listening on {_url(host, listener)}")
                if invitation:
                    here = _url(EVERY_ADDRESS.get(host, host), listener)
                    _tell(f"No GitHub App is set up. Register one at {here}/setup?token={invitation.token}")
                    _mention_unfinished_setup(settings)
                    await _wait_for_any(invitation.completed.wait(), stop.wait())
                await (_supervise_worker(url, stop) if with_worker else stop.wait())

    _run(main())


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise SettingsError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None


def _url(host: str, listener: socket.socket) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


class _WebServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield


@asynccontextmanager
async def _serving(app: ASGIApp, listener: socket.socket) -> AsyncIterator[None]:
    server = _WebServer(
        uvicorn.Config(app, log_config=None, access_log=False, ws="none", lifespan="off", timeout_graceful_shutdown=5)
    )
    serving = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await serving


async def _supervise_worker(url: str, stop: asyncio.Event) -> None:
    """Keeps a worker running in a process of its own, so that no review delays the answer to a webhook."""
    while not stop.is_set():
        command = [sys.executable, "-P", "-m", "plan_panel", "worker", "--supervised"]
        worker = await asyncio.create_subprocess_exec(
            *command, stdin=asyncio.subprocess.PIPE, env=os.environ | {"REDIS_URL": url}
        )
        await _wait_for_any(worker.wait(), stop.wait())
        assert worker.stdin is not None
        worker.stdin.close()
        status = await worker.wait()
        if status == BAD_SETTINGS:
            raise SettingsError("The worker cannot start.")
        await _wait_for_any(asyncio.sleep(1), stop.wait())
        if not stop.is_set():
            log.warning("the worker ended; starting another", status=status)
