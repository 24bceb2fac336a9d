"""A worker: the two queues and the sweeper, in one process."""

import asyncio
from contextlib import AsyncExitStack, suppress
from functools import partial

import structlog

from app.github.app import App
from app.jobs.recovery import perform
from app.jobs.visit import Service
from app.llm import Models, ModelSettings
from app.settings import Settings, SettingsError
from app.store.connection import Connection, NewerFormat, Unavailable
from app.store.queue import QUICK, SLOW, Job
from app.store.store import Store
from app.store.worker import LeasedWorker
from app.words import render

QUICK_JOBS = 100
log = structlog.get_logger()


async def work(settings: Settings, model_settings: ModelSettings, redis_url: str, stop: asyncio.Event) -> None:
    async with AsyncExitStack() as stack:
        app = App(settings)
        stack.push_async_callback(app.transport.aclose)
        connection = Connection(redis_url, patient=True)
        stack.push_async_callback(connection.aclose)
        stack.callback(asyncio.create_task(_stop_waiting_for_redis(connection, stop, settings.drain_seconds)).cancel)
        try:
            await connection.check_format()
        except Unavailable as error:
            if stop.is_set():
                return
            raise SettingsError(f"The server at REDIS_URL refuses this worker ({type(error).__name__}).") from None
        store = Store(connection, settings.lease_seconds)
        models = Models(model_settings, lambda provider: store.locks.hold(f"calls:{provider}", settings.provider_calls))
        stack.push_async_callback(models.aclose)
        # Paid for now, so that the first review is as quick as the rest.
        models.preload()
        render.preload()

        try:
            await _serve(Service(settings, store, app, models), stop)
        except* NewerFormat as refusals:
            raise refusals.exceptions[0] from None


async def _serve(service: Service, stop: asyncio.Event) -> None:
    settings, connection = service.settings, service.store.connection
    async with asyncio.TaskGroup() as group:
        sweeping = group.create_task(_sweep_forever(service.store, settings.lease_seconds))
        for queue, slots in ((QUICK, QUICK_JOBS), (SLOW, settings.worker_runs)):
            worker = LeasedWorker(
                connection, queue, partial(perform, service), slots=slots, lease=settings.lease_seconds
            )
            group.create_task(worker.serve(stop, settings.drain_seconds))
        log.info("worker ready")
        await stop.wait()
        log.info("draining", seconds=settings.drain_seconds)
        sweeping.cancel()


async def _stop_waiting_for_redis(connection: Connection, stop: asyncio.Event, drain_seconds: float) -> None:
    await stop.wait()
    await asyncio.sleep(drain_seconds)
    connection.lose_patience()


async def _sweep_forever(store: Store, period: float) -> None:
    while True:
        with suppress(*Unavailable):
            await store.connection.check_format()
            for name, every in (("sweep", period), ("fetch_missed", 4 * period)):
                if await store.locks.first_in(name, every):
                    await store.queue.add(Job(name, {}, id=name))
        await asyncio.sleep(period / 2)
