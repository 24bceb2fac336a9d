"""Doctor's checks of Redis and the workers."""

from app.cli.doctor.results import DoctorResult
from app.cli.runs.sources import open_store
from app.local.terminal import BadInput
from app.settings import Settings, SettingsError
from app.store.queue import QUICK, Queue
from app.store.requirements import check_requirements
from app.store.upkeep import Durability, durability

LONGEST_QUICK_WAIT = 60


async def check_store(settings: Settings) -> list[DoctorResult]:
    where = "The server at REDIS_URL" if settings.redis_url else f"The private server in {settings.data_dir / 'redis'}"
    try:
        async with open_store(settings) as store:
            await check_requirements(store.connection)
            kept = _persistence(await durability(store.connection))
            return [DoctorResult("Redis", "ok", f"{where} answers."), kept, await _worker(store.queue)]
    except (BadInput, SettingsError) as error:
        fix = "Check REDIS_URL, and that the server is running." if settings.redis_url else ""
        return [DoctorResult("Redis", "failed", str(error), fix)]


def _persistence(redis: Durability | None) -> DoctorResult:
    with_the_host = "Check with its host that it evicts no keys and keeps a replica or a log of writes. Take backups."
    safest = "Set `appendonly yes` and `appendfsync always` in Redis's config."
    if redis is None:
        return DoctorResult("Persistence", "warning", "Redis denies INFO, so its settings are unknown.", with_the_host)
    if redis.evicts:
        fix = "Set `maxmemory-policy noeviction` in Redis's config."
        return DoctorResult("Persistence", "failed", "Redis drops keys when its memory is full.", fix)
    if not redis.append_only and redis.fsync is None:
        return DoctorResult("Persistence", "warning", "This hosted Redis keeps no append-only file.", with_the_host)
    if not redis.append_only:
        return DoctorResult("Persistence", "failed", "A restart of Redis loses recent findings and decisions.", safest)
    if redis.fsync not in ("always", None):
        return DoctorResult("Persistence", "warning", "A power cut can lose deliveries that were acknowledged.", safest)
    return DoctorResult("Persistence", "ok", "Every write goes to the append-only file.")


async def _worker(queue: Queue) -> DoctorResult:
    if not await queue.has_worker():
        fix = "Run `plan-panel serve`, or `plan-panel worker` with the same REDIS_URL."
        return DoctorResult("Worker", "failed", "No worker is running.", fix)
    jobs, waited = await queue.backlog(QUICK)
    if waited > LONGEST_QUICK_WAIT:
        detail = f"{jobs} quick jobs are waiting, the oldest for {waited:.0f} s."
        return DoctorResult("Worker", "warning", detail, "Read the workers' logs, or add a worker.")
    return DoctorResult("Worker", "ok", "A worker is running.")
