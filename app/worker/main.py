"""A worker: the two queues and the sweeper, in one process."""

import asyncio
import shutil
import tempfile
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path

import structlog

from app.github.app import App
from app.jobs.pull_context import Service
from app.llm import Models, ModelSettings
from app.migration.in_redis.main import upgrade_store
from app.rendering import render
from app.settings import Settings, SettingsError
from app.store.connection import REDIS_IS_FULL, Connection, Full, NewerFormat, Unavailable, UntrustedCertificate
from app.store.queue import QUICK, SLOW, Job
from app.store.requirements import check_requirements
from app.store.store import Store
from app.store.worker import LeasedWorker
from app.worker.recovery import perform
from app.worker.sweeper import sweep_code

QUICK_JOBS = 100
log = structlog.get_logger()


async def work(
    settings: Settings,
    model_settings: ModelSettings,
    redis_url: str,
    stop: asyncio.Event,
    models_class: type[Models] = Models,
    once_loaded: Callable[[], None] = lambda: None,
) -> None:
    async with AsyncExitStack() as stack:
        app = App(settings.model_copy(update={"code_dir": _code_folder(settings, stack)}))
        stack.push_async_callback(app.transport.aclose)
        connection = Connection(redis_url, patient=True)
        stack.push_async_callback(connection.aclose)
        stack.callback(asyncio.create_task(_stop_waiting_for_redis(connection, stop, settings.drain_seconds)).cancel)
        store = Store(connection, settings.lease_seconds)
        await _upgrade_unless_stopped(store, stop)
        if stop.is_set():
            return
        models = models_class(
            model_settings, lambda provider: store.locks.hold(f"calls:{provider}", settings.provider_calls)
        )
        stack.push_async_callback(models.aclose)
        # Paid for now, so that the first review is as quick as the rest.
        models.preload()
        render.preload()
        once_loaded()
        if shutil.which("git") is None:
            log.error("git is not on PATH: install it, or no repository that has `search` on can be reviewed")

        try:
            await _serve(Service(settings, store, app, models), stop)
        except* NewerFormat as refusals:
            raise refusals.exceptions[0] from None


async def _prepare(store: Store) -> None:
    await check_requirements(store.connection)
    await upgrade_store(store)


async def _upgrade_unless_stopped(store: Store, stop: asyncio.Event) -> None:
    upgrading = asyncio.create_task(_prepare(store))
    stopping = asyncio.create_task(stop.wait())
    try:
        await asyncio.wait([upgrading, stopping], return_when=asyncio.FIRST_COMPLETED)
        if upgrading.done():
            upgrading.result()
    except Full:
        raise SettingsError(REDIS_IS_FULL) from None
    except UntrustedCertificate as error:
        raise SettingsError(str(error)) from None
    except Unavailable as error:
        raise SettingsError(f"The server at REDIS_URL refuses this worker ({type(error).__name__}).") from None
    finally:
        upgrading.cancel()
        stopping.cancel()
        await asyncio.wait([upgrading, stopping])


def _code_folder(settings: Settings, stack: AsyncExitStack) -> Path:
    """Where fetched code is kept: in a temporary folder, if the data folder is mounted read-only."""
    try:
        settings.code_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=settings.code_folder).close()
    except OSError as error:
        if settings.code_dir:
            raise SettingsError(
                f"PLAN_PANEL_CODE_DIR ({settings.code_dir}) cannot be used: {error.strerror}."
            ) from None
        log.warning("fetched code is kept in a temporary folder: set PLAN_PANEL_CODE_DIR", reason=error.strerror)
        return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="plan-panel-", ignore_cleanup_errors=True)))
    return settings.code_folder


async def _serve(service: Service, stop: asyncio.Event) -> None:
    settings = service.settings
    connection = service.store.connection
    async with asyncio.TaskGroup() as group:
        sweeping = group.create_task(_sweep_forever(service.store, settings.lease_seconds))
        sweeping_code = group.create_task(_sweep_code_forever(service))
        for queue, slots in ((QUICK, QUICK_JOBS), (SLOW, settings.worker_runs)):
            worker = LeasedWorker(
                connection, queue, partial(perform, service), slots=slots, lease=settings.lease_seconds
            )
            group.create_task(worker.serve(stop, settings.drain_seconds))
        log.info("worker ready")
        await stop.wait()
        log.info("draining", seconds=settings.drain_seconds)
        sweeping.cancel()
        sweeping_code.cancel()


async def _stop_waiting_for_redis(connection: Connection, stop: asyncio.Event, drain_seconds: float) -> None:
    await stop.wait()
    await asyncio.sleep(drain_seconds)
    connection.lose_patience()


async def _sweep_forever(store: Store, period: float) -> None:
    while True:
        with suppress(*Unavailable):
            await store.connection.claim_format()
            for name, every in (("sweep", period), ("fetch_missed", 4 * period)):
                if await store.locks.first_in(name, every):
                    await store.queue.add(Job(name, {}, id=name))
        await asyncio.sleep(period / 2)


async def _sweep_code_forever(service: Service) -> None:
    """Removes fetched code that is no longer needed. Every worker does so, since each may have its own disk."""
    while True:
        try:
            with suppress(*Unavailable):
                await sweep_code(service)
        except OSError as error:
            log.warning("fetched code cannot be removed", reason=error.strerror)
        await asyncio.sleep(service.settings.lease_seconds)
