"""A worker: the two queues and the sweeper, in one process."""

import asyncio
from contextlib import AsyncExitStack, suppress
from functools import partial

from app.github.app import App
from app.jobs.recovery import perform
from app.jobs.sweeper import sweep
from app.jobs.visit import Service
from app.llm import Models, ModelSettings
from app.publish import render
from app.settings import Settings
from app.store.connection import Connection, Unavailable
from app.store.queue import QUICK, SLOW, Job
from app.store.store import Store
from app.store.worker import LeasedWorker

QUICK_JOBS = 100


async def work(settings: Settings, model_settings: ModelSettings, redis_url: str, stop: asyncio.Event) -> None:
    async with AsyncExitStack() as stack:
        app = App(settings)
        stack.push_async_callback(app.transport.aclose)
        connection = Connection(redis_url, patient=True)
        stack.push_async_callback(connection.aclose)
        await connection.check_format()
        store = Store(connection, settings.lease_seconds)
        models = Models(model_settings, lambda provider: store.locks.slot(f"calls:{provider}", settings.provider_calls))
        stack.push_async_callback(models.aclose)
        # Paid for now, so that the first review is as quick as the rest.
        models.preload()
        render.preload()

        service = Service(settings, store, app, models)
        async with asyncio.TaskGroup() as group:
            sweeping = group.create_task(_sweep_forever(service))
            for queue, slots in ((QUICK, QUICK_JOBS), (SLOW, settings.worker_runs)):
                worker = LeasedWorker(
                    connection, queue, partial(perform, service), slots=slots, lease=settings.lease_seconds
                )
                group.create_task(worker.serve(stop, settings.drain_seconds))
            await stop.wait()
            sweeping.cancel()


async def _sweep_forever(service: Service) -> None:
    period, store = service.settings.lease_seconds, service.store
    while True:
        with suppress(*Unavailable):
            if await store.locks.first_in("sweep", period):
                await sweep(service)
            if await store.locks.first_in("fetch-missed", 4 * period):
                await store.queue.add(Job("fetch_missed", {}, id="fetch-missed"))
        await asyncio.sleep(period / 2)
