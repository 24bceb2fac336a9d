"""What a worker does before its first job. It is safe to interrupt, to repeat, and to run in several processes."""

import asyncio

import structlog

from app.migration import FORMAT
from app.migration.in_redis.digests import digest_old_texts
from app.migration.in_redis.values import upgrade_values
from app.store.connection import UPGRADING_KEY
from app.store.store import Store

PAUSE_SECONDS = 0.5
log = structlog.get_logger()


async def upgrade_store(store: Store) -> None:
    await store.connection.claim_format()
    await _wait_for_old_workers(store)
    if await _is_upgrading(store):
        log.info("upgrading the stored data", format=FORMAT)
        await upgrade_values(store.connection)
        await store.connection.redis.delete(UPGRADING_KEY)
        log.info("upgraded the stored data", format=FORMAT)
    await digest_old_texts(store)


async def _is_upgrading(store: Store) -> bool:
    return bool(await store.connection.redis.exists(UPGRADING_KEY))


async def _wait_for_old_workers(store: Store) -> None:
    """Waits one lease at most, since an old worker can no longer claim a job or renew its lease.

    Until it has stopped it can still save an answer that was paid for, and that must not be left behind.
    """
    while await _is_upgrading(store) and await store.queue.has_running_job():
        await asyncio.sleep(PAUSE_SECONDS)
