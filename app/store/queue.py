"""Puts JSON jobs on the two arq queues, in the same step as whatever they follow from."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import uuid4

from arq.constants import health_check_key_suffix, in_progress_key_prefix, job_key_prefix
from arq.jobs import serialize_job

from app.store.connection import Connection

QUICK, SLOW = "pp:queue:quick", "pp:queue:slow"
FUNCTION = "work"
REDELIVERY_WINDOW = 8 * 24 * 3600  # GitHub can redeliver for a week at most

# Lua: `jobs` is a JSON list of [key, id, queue, due, body].
ENQUEUE = """
local function enqueue(jobs)
  for _, job in ipairs(cjson.decode(jobs)) do
    if redis.call('SET', job[1], job[5], 'NX') then redis.call('ZADD', job[3], job[4], job[2]) end
  end
end
"""
_ADD = ENQUEUE + "enqueue(ARGV[1])"
_ACCEPT = (
    ENQUEUE
    + """
if redis.call('EXISTS', KEYS[1]) == 1 then return 0 end
enqueue(ARGV[1])
redis.call('SET', KEYS[1], 1, 'PX', ARGV[2])
return 1
"""
)
_BUSY = """
for _, queue in ipairs(KEYS) do
  local jobs = redis.call('ZRANGE', queue, 0, -1, 'WITHSCORES')
  for i = 1, #jobs, 2 do
    if tonumber(jobs[i + 1]) < tonumber(ARGV[1]) or redis.call('EXISTS', ARGV[2] .. jobs[i]) == 1 then return 1 end
  end
end
return 0
"""
_SETBACK = "local count = redis.call('INCR', KEYS[1]); redis.call('EXPIRE', KEYS[1], 3600); return count"


@dataclass(frozen=True)
class Job:
    """While a job is queued or running, another with its id is dropped."""

    name: str
    payload: dict[str, Any]
    queue: str = QUICK
    delay: float = 0
    id: str = field(default_factory=lambda: uuid4().hex)


def dump(value: dict[str, Any]) -> bytes:
    return json.dumps(value).encode()


def encode(jobs: Sequence[Job]) -> str:
    now = int(time.time() * 1000)
    rows = []
    for job in jobs:
        body = serialize_job(FUNCTION, (job.name, job.payload), {}, None, now, serializer=dump)
        rows.append([job_key_prefix + job.id, job.id, job.queue, str(now + int(job.delay * 1000)), body.decode()])
    return json.dumps(rows)


class Queue:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._redis = connection.redis

    async def add(self, *jobs: Job) -> None:
        if jobs:
            await self._connection.script(_ADD, [], [encode(jobs)])

    async def accept(self, delivery: str, jobs: Sequence[Job]) -> bool:
        """Store a delivery's jobs, once. False if it was stored before."""
        return await self._add_once(f"pp:delivery:{delivery}", jobs, REDELIVERY_WINDOW)

    async def set_alarm(self, name: str, job: Job) -> None:
        """Queue a delayed job, unless an earlier alarm of that name has yet to go off."""
        await self._add_once(f"pp:alarm:{name}", [job], job.delay * 0.9)

    async def _add_once(self, key: str, jobs: Sequence[Job], seconds: float) -> bool:
        return bool(await self._connection.script(_ACCEPT, [key], [encode(jobs), max(1, int(seconds * 1000))]))

    async def setback(self, job: str) -> int:
        """Count one more time that an outage has sent this job back."""
        return int(await self._connection.script(_SETBACK, [f"pp:setbacks:{job}"]))

    async def setbacks(self, job: str) -> int:
        return int(await self._redis.get(f"pp:setbacks:{job}") or 0)

    async def accepted(self, delivery: str) -> bool:
        return bool(await self._redis.exists(f"pp:delivery:{delivery}"))

    async def deliveries_checked(self) -> datetime | None:
        """Every delivery before this time is known to have arrived."""
        stored = await self._redis.get("pp:deliveries-checked")
        return datetime.fromisoformat(stored.decode()) if stored else None

    async def mark_deliveries_checked(self, until: datetime) -> None:
        await self._redis.set("pp:deliveries-checked", until.isoformat())

    async def backlog(self, queue: str) -> tuple[int, float]:
        """How many jobs are due and unclaimed, and the seconds that the oldest has waited."""
        now = time.time() * 1000
        oldest = await self._redis.zrangebyscore(queue, 0, now, start=0, num=1, withscores=True)
        return await self._redis.zcount(queue, 0, now), (now - oldest[0][1]) / 1000 if oldest else 0

    async def busy(self, within: float, queues: Sequence[str] = (QUICK, SLOW)) -> bool:
        """Whether a job is running, or due `within` so many seconds. One that is due later is a timer."""
        soon = (time.time() + within) * 1000
        return bool(await self._connection.script(_BUSY, list(queues), [soon, in_progress_key_prefix]))

    async def has_worker(self) -> bool:
        return bool(await self._redis.exists(QUICK + health_check_key_suffix))
