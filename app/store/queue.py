"""Puts JSON jobs on the two arq queues, in the same step as whatever they follow from."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import uuid4

from app.store.connection import NOW, Connection
from app.store.worker import ATTEMPTS_PREFIX, CLAIM_PREFIX, JOB_PREFIX, WAKE, health_key, job_body, job_payload

QUICK = "pp:queue:quick"
SLOW = "pp:queue:slow"
REDELIVERY_WINDOW = 8 * 24 * 3600  # GitHub can redeliver for a week at most

# Lua: `jobs` is a JSON list of [key, id, queue, due, body].
ENQUEUE = (
    WAKE
    + """
local function enqueue(jobs)
  local queues = {}
  for _, job in ipairs(cjson.decode(jobs)) do
    if redis.call('SET', job[1], job[5], 'NX') then
      redis.call('ZADD', job[3], job[4], job[2])
      queues[job[3]] = true
    end
  end
  for queue in pairs(queues) do wake(queue) end
end
"""
)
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
# Only a job that no worker has ever started: each attempt at it must see the same request.
_REWRITE = (
    WAKE
    + """
for _, job in ipairs(cjson.decode(ARGV[1])) do
  if redis.call('EXISTS', ARGV[2] .. job[2], ARGV[3] .. job[2]) == 0 and redis.call('SET', job[1], job[5], 'XX') then
    redis.call('ZADD', job[3], job[4], job[2])
    wake(job[3])
  end
end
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
_LEASED = (
    NOW
    + """
for _, queue in ipairs(KEYS) do
  for _, job in ipairs(redis.call('ZRANGEBYSCORE', queue, now, '+inf')) do
    if redis.call('EXISTS', ARGV[1] .. job) == 1 then return 1 end
  end
end
return 0
"""
)
_SETBACK = "local count = redis.call('INCR', KEYS[1]); redis.call('EXPIRE', KEYS[1], 3600); return count"


@dataclass(frozen=True)
class Job:
    """While a job is queued or running, another with its id is dropped."""

    name: str
    payload: dict[str, Any]
    queue: str = QUICK
    delay: float = 0
    id: str = field(default_factory=lambda: uuid4().hex)


def encode(jobs: Sequence[Job]) -> str:
    """The argument of `ENQUEUE`."""
    now = int(time.time() * 1000)
    rows = []
    for job in jobs:
        due = now + int(job.delay * 1000)
        rows.append([JOB_PREFIX + job.id, job.id, job.queue, str(due), job_body(job.name, job.payload, now)])
    return json.dumps(rows)


def _repository_of(payload: dict[str, Any]) -> int | None:
    """The id of the repository that a job is about, if it is about one."""
    subject = payload.get("address") or payload.get("request") or payload
    return int(subject["repo"]["id"]) if "repo" in subject else None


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

    async def rewrite(self, jobs: Sequence[Job]) -> None:
        """Give new contents and times to the jobs with these ids, if they have not started."""
        await self._connection.script(_REWRITE, [], [encode(jobs), CLAIM_PREFIX, ATTEMPTS_PREFIX])

    async def set_alarm(self, name: str, job: Job) -> None:
        """Queue a delayed job, unless an earlier alarm of that name has yet to go off."""
        await self._add_once(f"pp:alarm:{name}", [job], job.delay * 0.9)

    async def drop_jobs_of(self, repo_id: int) -> None:
        """Deletes a repository's timers and queued requests."""
        for queue in (QUICK, SLOW):
            for job in map(bytes.decode, await self._redis.zrange(queue, 0, -1)):
                body = await self._redis.get(JOB_PREFIX + job)
                if body and _repository_of(job_payload(body)) == repo_id:
                    await self._redis.delete(JOB_PREFIX + job, CLAIM_PREFIX + job, ATTEMPTS_PREFIX + job)
                    await self._redis.zrem(queue, job)

    async def _add_once(self, key: str, jobs: Sequence[Job], seconds: float) -> bool:
        return bool(await self._connection.script(_ACCEPT, [key], [encode(jobs), max(1, int(seconds * 1000))]))

    async def setback(self, job: str) -> int:
        """Count one more time that an outage has sent this job back."""
        return int(await self._connection.script(_SETBACK, [f"pp:setbacks:{job}"]))

    async def setbacks(self, job: str) -> int:
        return int(await self._redis.get(f"pp:setbacks:{job}") or 0)

    async def accepted(self, delivery: str) -> bool:
        return bool(await self._redis.exists(f"pp:delivery:{delivery}"))

    async def note_first_sent(self, delivery: str, at: datetime) -> None:
        await self._redis.set(f"pp:first-sent:{delivery}", at.isoformat(), nx=True, ex=REDELIVERY_WINDOW)

    async def first_sent(self, delivery: str) -> datetime | None:
        """When GitHub first tried a delivery that we had to ask for again. GitHub does not say so in the event."""
        stored = await self._redis.get(f"pp:first-sent:{delivery}")
        return datetime.fromisoformat(stored.decode()) if stored else None

    async def deliveries_checked(self) -> datetime | None:
        """Every delivery before this time is known to have arrived."""
        stored = await self._redis.get("pp:deliveries-checked")
        return datetime.fromisoformat(stored.decode()) if stored else None

    async def mark_deliveries_checked(self, until: datetime) -> None:
        await self._redis.set("pp:deliveries-checked", until.isoformat())

    async def app_name(self) -> str:
        """What people mention the App by. The web process cannot ask GitHub, so a worker leaves it here."""
        stored = await self._redis.get("pp:app-name")
        return stored.decode() if stored else ""

    async def note_app_name(self, slug: str) -> None:
        await self._redis.set("pp:app-name", slug.lower(), ex=REDELIVERY_WINDOW)

    async def backlog(self, queue: str) -> tuple[int, float]:
        """How many jobs are due and unclaimed, and the seconds that the oldest has waited."""
        now = time.time() * 1000
        oldest = await self._redis.zrangebyscore(queue, 0, now, start=0, num=1, withscores=True)
        waited = (now - oldest[0][1]) / 1000 if oldest else 0
        return await self._redis.zcount(queue, 0, now), waited

    async def busy(self, within: float, queues: Sequence[str] = (QUICK, SLOW)) -> bool:
        """Whether a job is running, or due `within` so many seconds. One that is due later is a timer."""
        soon = (time.time() + within) * 1000
        return bool(await self._connection.script(_BUSY, list(queues), [soon, CLAIM_PREFIX]))

    async def has_running_job(self) -> bool:
        """Whether some worker's lease on a job has yet to end."""
        return bool(await self._connection.script(_LEASED, [QUICK, SLOW], [CLAIM_PREFIX]))

    async def has_worker(self) -> bool:
        return bool(await self._redis.exists(health_key(QUICK)))
