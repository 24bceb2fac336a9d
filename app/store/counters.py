"""Totals for /metrics. They live in Redis, so that any web process can report for every worker."""

import json
from collections.abc import Iterable

from app.store.connection import ONCE, Connection, receipt

KEY = "pp:counters"
Count = tuple[str, dict[str, str], float]  # name, labels, amount
_ADD = ONCE + "for i = 1, #ARGV, 2 do redis.call('HINCRBYFLOAT', KEYS[1], ARGV[i], ARGV[i + 1]) end"


class Counters:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._redis = connection.redis

    async def add(self, counts: Iterable[Count]) -> None:
        rows = [(json.dumps([name, labels], sort_keys=True), f"{amount:.9f}") for name, labels, amount in counts]
        await self._connection.script(_ADD, [KEY, receipt()], [cell for row in rows for cell in row])

    async def totals(self) -> list[Count]:
        stored = [(json.loads(key), float(value)) for key, value in sorted((await self._redis.hgetall(KEY)).items())]
        return [(name, labels, amount) for (name, labels), amount in stored]
