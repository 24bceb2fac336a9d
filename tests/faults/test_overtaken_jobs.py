"""A worker that is too busy to renew a lease does not use up the job's attempts."""

import asyncio

from app.store.queue import QUICK, Job
from app.store.worker import CLAIM_PREFIX, LeasedWorker
from tests.support.stack import until


async def test_a_job_that_another_worker_takes_over_has_not_crashed(idle_stack):
    redis = idle_stack.connection.redis
    numbers = []

    async def work(attempt):
        numbers.append(attempt.number)
        if len(numbers) == 1:
            await redis.set(f"{CLAIM_PREFIX}slow", "another worker")
            try:
                await asyncio.Event().wait()
            finally:
                await redis.delete(f"{CLAIM_PREFIX}slow")
                await redis.zadd(QUICK, {"slow": 1})

    await idle_stack.store.queue.add(Job("slow", {}, id="slow"))
    stop = asyncio.Event()
    serving = asyncio.create_task(LeasedWorker(idle_stack.connection, QUICK, work, slots=1, lease=4).serve(stop, 1))
    try:
        await until(lambda: len(numbers) == 2)
    finally:
        stop.set()
        await serving
    assert numbers == [1, 1]
