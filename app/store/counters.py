"""Totals for /metrics. They live in Redis, so that any web process can report for every worker."""

import json
from collections.abc import Iterable

from app.store.connection import Connection

KEY = "pp:counters"
Count = tuple[str, dict[str, str], float]  # name, labels, amount


class Counters:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection.redis

    async def add(self, counts: Iterable[Count]) -> None:
        async with self._redis.pipeline(transaction=False) as pipe:
            for name, labels, amount in counts:
                pipe.hincrbyfloat(KEY, json.dumps([name, labels], sort_keys=True), f"{amount:.9f}")
            await pipe.execute()

    async def totals(self) -> list[Count]:
        stored = [(json.loads(key), float(value)) for key, value in sorted((await self._redis.hgetall(KEY)).items())]
        return [(name, labels, amount) for (name, labels), amount in stored]
