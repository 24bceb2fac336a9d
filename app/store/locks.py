"""Leased locks and counted slots that hold across workers, and the pacing of writes."""

import asyncio
import random
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from uuid import uuid4

from app.store.connection import NOW, Connection, Unavailable
from app.store.worker import Later

_TAKE = (
    NOW
    + """
redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, now)
local places = tonumber(ARGV[3])
for _, holder in ipairs(ARGV[4] == '0' and {} or redis.call('ZRANGE', KEYS[1], 0, -1)) do
  if string.match(holder, '^[^:]*') == string.match(ARGV[1], '^[^:]*') then places = ARGV[3] - ARGV[4] end
end
if not redis.call('ZSCORE', KEYS[1], ARGV[1]) and redis.call('ZCARD', KEYS[1]) >= places then return 0 end
redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])
redis.call('EXPIRE', KEYS[1], 86400)
return 1
"""
)
_KEEP = (
    NOW
    + """
if not redis.call('ZSCORE', KEYS[1], ARGV[1]) then return 0 end
redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])
if not KEYS[2] then return 1 end
redis.call('SET', KEYS[2], ARGV[3])
local seconds = KEYS[3] and redis.call('TTL', KEYS[3]) or tonumber(ARGV[4])
if seconds > 0 then redis.call('EXPIRE', KEYS[2], seconds) end
return 1
"""
)
_PACE = (
    NOW
    + """
redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, now - 3600000)
for i = 2, 4, 2 do
  local nth = redis.call('ZREVRANGE', KEYS[1], ARGV[i] - 1, ARGV[i] - 1, 'WITHSCORES')[2]
  if nth and nth + ARGV[i + 1] > now then return nth + ARGV[i + 1] - now end
end
redis.call('ZADD', KEYS[1], now, ARGV[1])
redis.call('EXPIRE', KEYS[1], 3600)
return 0
"""
)
HOUR_IN_FULL_MINUTES = 500 / 80  # GitHub allows 80 new comments a minute, and 500 an hour
PLACES_KEPT = 2
LONGEST_WAIT_FOR_A_PLACE = 20
UNLIMITED = 2**31


@dataclass(frozen=True)
class Places:
    share: int
    while_idle: int  # work may go beyond its share while fewer than this many places are taken in all


class Lease:
    """One place in a lock. It ends by itself unless it is renewed."""

    def __init__(self, connection: Connection, key: str, seconds: float, party: object = "") -> None:
        self._connection = connection
        self.key = key
        self._seconds = seconds
        self.token = f"{party}:{uuid4().hex}"
        self._writing = asyncio.Lock()

    async def take(self, capacity: int, kept: int = 0) -> bool:
        """Tries to take a place. The last `kept` places are for parties that hold none."""
        terms: list[str | float] = [self.token, int(self._seconds * 1000), capacity, kept]
        return bool(await self._connection.script(_TAKE, [self.key], terms))

    async def set(self, key: str, value: str | bytes, *, seconds: int = 0, expires_with: str = "") -> None:
        """Write, in order, only while nobody else has been let in. A worker that stalled stops here.

        The value expires after `seconds`, or with the key `expires_with`, or never.
        """
        keys = [self.key, key, expires_with] if expires_with else [self.key, key]
        terms: list[str | bytes | float] = [self.token, int(self._seconds * 1000), value, seconds]
        async with self._writing:
            while True:
                asked = time.monotonic()
                if not await self._connection.script(_KEEP, keys, terms):
                    raise Later(0)
                if time.monotonic() - asked < self._seconds / 2:  # an older "yes" proves nothing
                    return

    def wait_out(self, sent_at: float) -> None:
        """Puts the job off while a write to GitHub, which was not answered and cannot be found, may still arrive."""
        if (wait := sent_at + self._seconds - time.time()) > 0:
            raise Later(min(wait, self._seconds))

    async def keep_alive(self) -> None:
        while True:
            await asyncio.sleep(self._seconds / 4)
            with suppress(*Unavailable):
                await self._connection.script(_KEEP, [self.key], [self.token, int(self._seconds * 1000)])


class Locks:
    def __init__(self, connection: Connection, job_lease: float) -> None:
        self._connection = connection
        self._redis = connection.redis
        self._seconds = job_lease / 2  # a dead worker's locks are free before its jobs come round again
        self._local_queues: dict[str, asyncio.Semaphore] = {}
        self._users: defaultdict[str, int] = defaultdict(int)

    @asynccontextmanager
    async def hold(self, name: str, capacity: int = 1) -> AsyncIterator[Lease]:
        """Wait for one of `capacity` places. Waiters queue in this process first, so that few of them poll Redis."""
        local_queue = self._local_queues.setdefault(name, asyncio.Semaphore(capacity))
        self._users[name] += 1
        try:
            async with local_queue:
                lease = Lease(self._connection, f"pp:lock:{name}", self._seconds)
                pause = 0.01
                while not await lease.take(capacity):
                    await asyncio.sleep(pause)
                    pause = min(pause * 1.3, 0.25)
                async with self._holding(lease):
                    yield lease
        finally:
            self._users[name] -= 1
            if not self._users[name]:
                del self._users[name], self._local_queues[name]

    @asynccontextmanager
    async def share(self, name: str, places: Places, party: object, waited: float) -> AsyncIterator[None]:
        """Take a place in the share that is named, or else an idle one, or send the job back to the queue.

        No party can take all of a share. Work within its share never waits for work that has gone beyond.
        """
        own = Lease(self._connection, f"pp:lock:{name}", self._seconds, party)
        among_all = Lease(self._connection, "pp:lock:every-share", self._seconds)
        within_share = await own.take(places.share, kept=min(PLACES_KEPT, places.share // 2))
        if not await among_all.take(UNLIMITED if within_share else places.while_idle):
            raise Later(random.uniform(0.5, min(max(2, waited / 15), LONGEST_WAIT_FOR_A_PLACE)))
        async with self._holding(own), self._holding(among_all):
            yield

    @asynccontextmanager
    async def _holding(self, lease: Lease) -> AsyncIterator[None]:
        renewal = asyncio.create_task(lease.keep_alive())
        try:
            yield
        finally:
            renewal.cancel()
            await self._redis.zrem(lease.key, lease.token)

    async def first_in(self, name: str, seconds: float) -> bool:
        """True for one caller in that time."""
        return bool(await self._redis.set(f"pp:turn:{name}", 1, nx=True, px=int(seconds * 1000)))

    async def pace(self, name: str, per_minute: int) -> None:
        """Counts one more, or puts the job off until the limits for a minute and an hour allow it."""
        await self.respect_pause(name)
        limits = [per_minute, 60_000, int(per_minute * HOUR_IN_FULL_MINUTES), 3_600_000]
        if wait := await self._connection.script(_PACE, [f"pp:{name}"], [uuid4().hex, *limits]):
            raise Later(wait / 1000 + random.random())

    async def pause(self, name: int | str, seconds: float) -> None:
        """Holds up all the work of an installation, by its id, or the one kind of work that is named."""
        await self._redis.set(f"pp:paused:{name}", 1, px=max(1, int(seconds * 1000)))

    async def seconds_paused(self, name: int | str) -> float:
        return max(0, int(await self._redis.pttl(f"pp:paused:{name}"))) / 1000

    async def respect_pause(self, name: int | str) -> None:
        if wait := await self.seconds_paused(name):
            raise Later(wait)
