"""arq's worker, with a short renewed lease on each job.

arq alone marks a job in progress for its whole timeout, so a killed worker's jobs wait that long.
Here a claim moves the job's due time one lease ahead, and renewing moves it on: when renewals
stop, the job falls due again. Claimed jobs also drop out of every worker's polling.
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
from arq.constants import in_progress_key_prefix, job_key_prefix, retry_key_prefix
from arq.worker import Retry, Worker, func

from app.migration import upgrade
from app.store.connection import NOW, Connection, NewerFormat, Unavailable
from app.store.queue import FUNCTION, dump

POLL_SECONDS = 0.03
LONGEST_JOB = 24 * 3600
log = structlog.get_logger()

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
_FINISH = """
if redis.call('GET', KEYS[2]) ~= ARGV[2] then return end
redis.call('DEL', KEYS[2])
if ARGV[3] == '' then
  redis.call('DEL', KEYS[3], KEYS[4])
  redis.call('ZREM', KEYS[1], ARGV[1])
else
  redis.call('ZADD', KEYS[1], ARGV[3], ARGV[1])
  if ARGV[4] == '1' then redis.call('DECR', KEYS[4]) end
end
"""


class Later(Exception):
    """Give the slot back and run the job again after a wait. Only a `failure` counts as an attempt."""

    def __init__(self, seconds: float, *, failure: bool = False) -> None:
        self.seconds, self.failure = seconds, failure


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
        self._connection, self._work, self._lease = connection, work, lease
        self._lease_ms = int(lease * 1000)
        self._owner = uuid4().hex
        self._deferred: dict[str, Later] = {}
        super().__init__(
            [func(self._attempt, name=FUNCTION)],
            queue_name=queue,
            redis_pool=connection.redis,
            handle_signals=False,
            max_jobs=slots,
            max_tries=2**31,  # the job itself decides when to give up, so that it can say so
            job_timeout=LONGEST_JOB,
            keep_result=0,
            poll_delay=POLL_SECONDS,
            health_check_interval=10,
            job_serializer=dump,
            job_deserializer=json.loads,
            log_results=False,
        )

    async def _attempt(self, ctx: dict[Any, Any], *args: Any, **_: Any) -> None:
        job = upgrade.queued_job({"name": args[0], "payload": args[1]})
        name, payload = job["name"], job["payload"]
        queued = ctx["enqueue_time"].timestamp()
        try:
            await self._work(Attempt(f"{ctx['job_id']}@{queued}", name, payload, ctx["job_try"], time.time() - queued))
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

    async def finish_job(self, job_id: str, finish: bool, *_: Any, **__: Any) -> None:
        later = self._deferred.pop(job_id, Later(0))
        prefixes = (in_progress_key_prefix, job_key_prefix, retry_key_prefix)
        await self._connection.script(
            _FINISH,
            [self.queue_name, *(prefix + job_id for prefix in prefixes)],
            [job_id, self._owner, "" if finish else self._due_in(later.seconds), int(not later.failure)],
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
        """After a freeze, others may have the jobs. Asking Redis takes long enough to buy an answer again."""
        while True:
            asleep = time.monotonic()
            await asyncio.sleep(self._lease / 8)
            if time.monotonic() - asleep > self._lease:
                log.warning("this worker was stalled past its lease", jobs=len(self.job_tasks))
                self._cancel_jobs()

    def _cancel_jobs(self) -> None:
        for job in self.job_tasks.values():
            job.cancel()

    async def _poll(self) -> None:
        while True:
            try:
                await self.main()
            except Unavailable:
                log.warning("waiting for Redis")
                await asyncio.sleep(1)

    async def serve(self, stop: asyncio.Event, drain_seconds: float) -> None:
        """Work until `stop`, let running jobs finish for a while, then hand the rest straight back to the queue."""
        duties = [
            asyncio.create_task(duty) for duty in (self._renew(), self._notice_stalls(), self._poll(), stop.wait())
        ]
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
