"""All that knows arq: how it stores a job, and its worker with two additions.

Leases. arq alone marks a job in progress for its whole timeout, so a killed worker's jobs wait that long. Here a claim
moves the job's due time one lease ahead, and renewing moves it on: when renewals stop, the job falls due again.

Wake-ups. arq alone asks Redis for jobs many times a second. Here whoever queues a job says so on a channel that is
named after the queue, and a worker sleeps until it hears that, or until its next job is due.
"""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import structlog
from arq.constants import health_check_key_suffix, in_progress_key_prefix, job_key_prefix, retry_key_prefix
from arq.jobs import deserialize_job, serialize_job
from arq.worker import Retry, Worker, func

from app.migration import FORMAT, upgrade
from app.store.connection import NOW, Connection, NewerFormat, Unavailable

JOB_PREFIX = job_key_prefix
CLAIM_PREFIX = in_progress_key_prefix
ATTEMPTS_PREFIX = retry_key_prefix
FUNCTION = "work"
POLL_SECONDS = 0.03  # while wake-ups cannot be heard
LONGEST_SLEEP = 2  # a wake-up can be lost
SILENCE_SECONDS = 10  # after which the channel is tested
HEALTH_SECONDS = 10
LONGEST_JOB = 24 * 3600
log = structlog.get_logger()

# Lua. A Redis user may be denied channels, and its workers then poll.
WAKE = "local function wake(queue) redis.pcall('PUBLISH', queue, '') end\n"
_CLAIM = (
    NOW
    + """
local claimed = {}
for i = 6, #ARGV do
  local due, limit = redis.call('ZSCORE', KEYS[1], ARGV[i]), tonumber(ARGV[1])
  if redis.call('EXISTS', ARGV[4] .. ARGV[i]) == 1 then limit = ARGV[5] == '1' and now or 0 end
  if due and tonumber(due) <= limit then
    redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[i])
    redis.call('SET', ARGV[4] .. ARGV[i], ARGV[3])
    claimed[#claimed + 1] = ARGV[i]
  end
end
return claimed
"""
)
_RENEW = (
    NOW
    + """
local lost = {}
for i = 4, #ARGV do
  if redis.call('GET', ARGV[3] .. ARGV[i]) == ARGV[2] then redis.call('ZADD', KEYS[1], 'XX', now + ARGV[1], ARGV[i])
  else lost[#lost + 1] = ARGV[i] end
end
return lost
"""
)
_FINISH = (
    WAKE
    + """
if redis.call('GET', KEYS[2]) ~= ARGV[2] then
  if ARGV[5] == '1' and tonumber(redis.call('GET', KEYS[4]) or 0) > 0 then redis.call('DECR', KEYS[4]) end
  return
end
redis.call('DEL', KEYS[2])
if ARGV[3] == '' then
  redis.call('DEL', KEYS[3], KEYS[4])
  redis.call('ZREM', KEYS[1], ARGV[1])
else
  redis.call('ZADD', KEYS[1], ARGV[3], ARGV[1])
  if ARGV[4] == '1' then redis.call('DECR', KEYS[4]) end
  wake(KEYS[1])
end
"""
)


def _dump(value: dict[str, Any]) -> bytes:
    return json.dumps(value).encode()


def job_body(name: str, payload: dict[str, Any], queued_ms: int) -> str:
    return serialize_job(FUNCTION, (name, payload), {"format": FORMAT}, None, queued_ms, serializer=_dump).decode()


def job_payload(body: bytes) -> dict[str, Any]:
    payload: dict[str, Any] = deserialize_job(body, deserializer=json.loads).args[1]
    return payload


def health_key(queue: str) -> str:
    """It exists while a worker serves the queue."""
    return queue + health_check_key_suffix


class Later(Exception):
    """Give the slot back and run the job again after a wait. Only a `failure` counts as an attempt."""

    def __init__(self, seconds: float, *, failure: bool = False) -> None:
        self.seconds = seconds
        self.failure = failure


@dataclass(frozen=True)
class Attempt:
    job: str  # the same for every attempt at it
    name: str
    payload: dict[str, Any]
    number: int  # failures and crashes so far, plus one
    age: float


class LeasedWorker(Worker):
    def __init__(
        self,
        connection: Connection,
        queue: str,
        work: Callable[[Attempt], Awaitable[None]],
        *,
        slots: int,
        lease: float,
    ) -> None:
        self._connection = connection
        self._work = work
        self._lease = lease
        self._woken = asyncio.Event()
        self._listening = False
        self._lease_ms = int(lease * 1000)
        self._owner = uuid4().hex
        self._deferred: dict[str, Later] = {}
        self._stalled: set[str] = set()  # the jobs that were running in a freeze, which one of them may have caused
        super().__init__(
            [func(self._attempt, name=FUNCTION)],
            queue_name=queue,
            redis_pool=connection.redis,
            handle_signals=False,
            max_jobs=slots,
            max_tries=2**31,  # the job itself decides when to give up, so that it can say so
            job_timeout=LONGEST_JOB,
            keep_result=0,
            health_check_interval=HEALTH_SECONDS,
            job_serializer=_dump,
            job_deserializer=json.loads,
            log_results=False,
        )

    async def _attempt(self, ctx: dict[Any, Any], *args: Any, **marks: Any) -> None:
        job = {"name": args[0], "payload": args[1]}
        if "format" not in marks:
            job = upgrade.queued_job(job)
        queued = ctx["enqueue_time"].timestamp()
        attempt = Attempt(
            f"{ctx['job_id']}@{queued}", job["name"], job["payload"], ctx["job_try"], time.time() - queued
        )
        try:
            await self._work(attempt)
        except Later as later:
            self._deferred[ctx["job_id"]] = later
            raise Retry from None

    def _due_in(self, seconds: float) -> int:
        return int((time.time() + seconds) * 1000)

    async def start_jobs(self, job_ids: list[bytes]) -> None:
        wanted = [job_id for job_id in job_ids if job_id.decode() not in self.tasks][: self.max_jobs - self.job_counter]
        if not wanted:
            return
        # No lease can be renewed while Redis is away, so their holders get time to do so when it is back.
        may_take_over = self._connection.seconds_since_outage > self._lease / 2
        terms: list[str | float] = [self._due_in(0), self._lease_ms, self._owner, in_progress_key_prefix]
        for claimed in await self._connection.script(_CLAIM, [self.queue_name], [*terms, int(may_take_over), *wanted]):
            self.job_counter += 1
            self.tasks[claimed.decode()] = asyncio.create_task(self._run(claimed.decode()))

    async def _run(self, job_id: str) -> None:
        try:
            await self.run_job(job_id, self._due_in(0))
        except (NewerFormat, *Unavailable):
            log.warning("lost Redis while holding a job; it returns when its lease ends")
        finally:
            self.job_counter -= 1
            self._woken.set()

    async def finish_job(self, job_id: str, finish: bool, *_: Any, **__: Any) -> None:
        later = self._deferred.pop(job_id, Later(0))
        # A worker that was only too busy to keep its lease has not crashed, so that attempt is not counted either.
        blameless = not later.failure and job_id not in self._stalled
        self._stalled.discard(job_id)
        due = "" if finish else self._due_in(later.seconds)
        prefixes = (in_progress_key_prefix, job_key_prefix, retry_key_prefix)
        await self._connection.script(
            _FINISH,
            [self.queue_name, *(prefix + job_id for prefix in prefixes)],
            [job_id, self._owner, due, int(not later.failure), int(blameless)],
        )

    async def _renew(self) -> None:
        while True:
            await asyncio.sleep(self._lease / 4)
            if held := dict(self.job_tasks):
                with suppress(*Unavailable):
                    terms: list[str | float] = [self._lease_ms, self._owner, in_progress_key_prefix]
                    for lost in await self._connection.script(_RENEW, [self.queue_name], [*terms, *held]):
                        held[lost.decode()].cancel()

    async def _notice_stalls(self) -> None:
        """Cancels every job after a freeze, since others may have them now.

        It does not ask Redis first: in that time, a job could pay for an answer a second time.
        """
        while True:
            asleep = time.monotonic()
            await asyncio.sleep(self._lease / 8)
            if time.monotonic() - asleep > self._lease:
                log.warning("this worker was stalled past its lease", jobs=len(self.job_tasks))
                self._stalled.update(self.job_tasks)
                self._cancel_jobs()

    def _cancel_jobs(self) -> None:
        for job in self.job_tasks.values():
            job.cancel()

    async def _listen(self) -> None:
        while True:
            with suppress(*Unavailable, OSError):
                async with self._connection.redis.pubsub() as channel:
                    await channel.subscribe(self.queue_name)
                    await self._hear(channel)
            self._listening = False
            self._woken.set()
            await asyncio.sleep(LONGEST_SLEEP)

    async def _hear(self, channel: Any) -> None:
        """Returns if the connection has gone silent."""
        pinged = False
        while True:
            message = await channel.get_message(timeout=SILENCE_SECONDS)
            if message is None and pinged:
                return
            pinged = message is None
            if pinged:
                await channel.ping()
            else:
                self._listening = True
                self._woken.set()

    async def _take_jobs(self) -> None:
        while True:
            self._woken.clear()
            try:
                pause = await self._start_due_jobs()
                await self.record_health()
            except Unavailable:
                log.warning("waiting for Redis")
                await asyncio.sleep(1)
                continue
            # arq's health key outlives its interval by one second, so it must be renewed on time.
            until_health_is_due = max(POLL_SECONDS, self._last_health_check + HEALTH_SECONDS - time.time())
            with suppress(TimeoutError):
                async with asyncio.timeout(min(pause, until_health_is_due) if self._listening else POLL_SECONDS):
                    await self._woken.wait()

    async def _start_due_jobs(self) -> float:
        """Returns the seconds until it is worth looking again."""
        for job_id, task in list(self.tasks.items()):
            if task.done():
                del self.tasks[job_id]
                task.result()
        if not self.allow_pick_jobs or self.job_counter >= self.max_jobs:
            return LONGEST_SLEEP
        now = self._due_in(0)
        soon = await self.pool.zrangebyscore(
            self.queue_name, "-inf", self._due_in(LONGEST_SLEEP), start=0, num=self.queue_read_limit, withscores=True
        )
        await self.start_jobs([job_id for job_id, due in soon if due <= now])
        waiting = [due for job_id, due in soon if job_id.decode() not in self.tasks]
        return max(POLL_SECONDS, waiting[0] / 1000 - time.time()) if waiting else LONGEST_SLEEP

    async def serve(self, stop: asyncio.Event, drain_seconds: float) -> None:
        """Work until `stop`, let running jobs finish for a while, then hand the rest straight back to the queue."""
        loops = (self._renew(), self._notice_stalls(), self._listen(), self._take_jobs(), stop.wait())
        duties = [asyncio.create_task(loop) for loop in loops]
        try:
            for ended in (await asyncio.wait(duties, return_when=asyncio.FIRST_COMPLETED))[0]:
                ended.result()
            self.allow_pick_jobs = False
            await self._wait_for_jobs(drain_seconds)
        finally:
            self.allow_pick_jobs = False
            self._cancel_jobs()
            await self._wait_for_jobs(3)
            # Again and again, since a pipeline of redis-py's can swallow a cancellation.
            while left := [task for task in (*duties, *self.tasks.values()) if task.cancel()]:
                await asyncio.wait(left, timeout=0.1)

    async def _wait_for_jobs(self, seconds: float) -> None:
        if running := [task for task in self.tasks.values() if not task.done()]:
            await asyncio.wait(running, timeout=seconds)
