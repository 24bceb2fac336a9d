"""Each installation's shared config as last read. It is a cache: every repository also keeps the one that it used."""

import json
import time
from typing import NamedTuple

from app.store.connection import Connection
from app.store.expiry import ORGANISATION_SECONDS

RENEWALS = "pp:organisation:renewals"  # installations, by when their config is read again


class CachedOrganisation(NamedTuple):
    text: str  # empty if there is none
    is_fresh: bool


class Organisations:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection.redis

    async def get(self, installation: int) -> CachedOrganisation:
        fields = ["text", "fresh_until", "read_after", "changes"]
        text, fresh_until, read_after, changes = await self._redis.hmget(_key(installation), fields)
        is_fresh = time.time() < float(fresh_until or 0) and int(read_after or 0) == int(changes or 0)
        return CachedOrganisation(text.decode() if text else "", is_fresh)

    async def changes(self, installation: int) -> int:
        """Take it before reading GitHub and give it to `put`, so that a change during the read is not lost."""
        return int(await self._redis.hget(_key(installation), "changes") or 0)

    async def put(self, installation: int, text: str, read_after: int, fresh_for: float) -> None:
        fields = {"text": text, "read_after": read_after, "fresh_until": time.time() + fresh_for}
        await self._redis.hset(_key(installation), mapping=fields)
        await self._redis.expire(_key(installation), ORGANISATION_SECONDS)

    async def note_change(self, installation: int) -> None:
        await self._redis.hincrby(_key(installation), "changes")
        await self._redis.expire(_key(installation), ORGANISATION_SECONDS)

    async def renew_in(self, installation: int, seconds: float) -> None:
        await self._redis.zadd(RENEWALS, {str(installation): time.time() + seconds})
        await self._redis.expire(RENEWALS, ORGANISATION_SECONDS)

    async def stop_renewing(self, installation: int) -> None:
        await self._redis.zrem(RENEWALS, installation)

    async def forget(self, owner: str) -> None:
        """Deletes what was read from this owner, under any installation."""
        async for key in self._redis.scan_iter("pp:organisation:[0-9]*", 1000):
            text = await self._redis.hget(key, "text")
            if text and json.loads(text)["repository"].lower().startswith(f"{owner.lower()}/"):
                await self.stop_renewing(int(key.rpartition(b":")[2]))
                await self._redis.delete(key)

    async def take_due(self) -> list[int]:
        """The installations whose config is to be read again now. Each read sets the time of the next."""
        now = time.time()
        due = await self._redis.zrangebyscore(RENEWALS, 0, now)
        await self._redis.zremrangebyscore(RENEWALS, 0, now)
        return [int(each) for each in due]


def _key(installation: int) -> str:
    return f"pp:organisation:{installation}"
