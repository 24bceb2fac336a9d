"""Looks for what fell through: checks left in progress, deliveries that never arrived, and code left on disk."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from app.github.errors import Missing, Rejected, Unreachable
from app.jobs.pull_context import PullContext, Service
from app.store.ledgers import publish_job, run_job
from app.worker.missed_deliveries import missed_deliveries

REDELIVERY_DAYS = 3
OVERLAP = timedelta(minutes=15)  # a delivery is listed some time after it is stamped


async def sweep(service: Service) -> None:
    for ledger in await service.store.ledgers.unfinished(2 * service.settings.lease_seconds):
        address = ledger.address
        await service.store.queue.add(replace(publish_job(address), id=f"publish:{address.repo.id}:{address.key}"))


async def sweep_code(service: Service) -> None:
    """Removes the code of repositories that were purged, and whatever is over the cap and no longer in use."""
    copies = service.app.copies
    if held := await asyncio.to_thread(copies.repository_ids):
        for repo_id in held.difference(await service.store.ledgers.repositories()):
            await copies.remove(str(repo_id), wait=False)
        await asyncio.to_thread(copies.trim)


async def requeue_and_publish(pr: PullContext) -> None:
    """Queue again any run that has lost its job (one that has it is unaffected), and publish."""
    await pr.store.queue.add(*(run_job(pr.address, run) for run in pr.ledger.runs))
    await pr.publisher.publish()


async def fetch_missed(service: Service) -> None:
    """Asks GitHub for the deliveries that failed, which it never sends again by itself."""
    queue = service.store.queue
    await queue.note_app_name((await service.app.identity()).slug)
    now = datetime.now(UTC)
    checked = await queue.deliveries_checked()
    earliest = now - timedelta(days=REDELIVERY_DAYS)
    since = max(earliest, checked - OVERLAP) if checked else earliest
    oldest_missed = now
    for delivery, attempts in await missed_deliveries(service.app.deliveries(since)):
        if await queue.accepted(delivery.guid):
            continue
        oldest_missed = min(oldest_missed, delivery.delivered_at)
        if delivery.event in ("installation", "installation_repositories"):
            await queue.note_first_sent(delivery.guid, delivery.delivered_at)
        # A delivery that keeps failing is asked for less and less often.
        wait = service.settings.lease_seconds * 2 ** min(attempts - 1, 8)
        if await service.store.locks.first_in(f"redeliver:{delivery.guid}", wait):
            with suppress(Missing, Rejected, Unreachable):  # the rest must not wait; the next round asks again
                await service.app.redeliver(delivery)
    await queue.mark_deliveries_checked(oldest_missed)
