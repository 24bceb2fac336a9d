"""A repository's runs, filtered texts, saved answers, feedback and last valid config."""

from collections.abc import Sequence

from app.archive import Feedback, RunRecord
from app.migration import upgrade
from app.store.connection import Connection, repo_key
from app.store.encoding import decode

_KEEP_TEXT = """
if redis.call('HSETNX', KEYS[1], ARGV[1], ARGV[2]) == 1 then redis.call('HSET', KEYS[2], ARGV[1], ARGV[3]) end
"""
_SURPLUS = "return redis.call('HLEN', KEYS[1]) - redis.call('HLEN', KEYS[2])"


class Shelf:
    """Strings by key, within one repository."""

    def __init__(self, connection: Connection, repo_id: int, name: str) -> None:
        self._redis = connection.redis
        self.key = repo_key(repo_id, name)

    async def get(self, key: str) -> str | None:
        value = await self._redis.hget(self.key, key)
        return None if value is None else value.decode()

    async def get_many(self, keys: Sequence[str]) -> list[str | None]:
        return [None if value is None else value.decode() for value in await self._redis.hmget(self.key, keys)]

    async def has(self, key: str) -> bool:
        return bool(await self._redis.hexists(self.key, key))

    async def names(self) -> set[str]:
        return {name.decode() for name in await self._redis.hkeys(self.key)}

    async def put(self, key: str, value: str) -> None:
        await self._redis.hset(self.key, key, value)

    async def keep(self, key: str, value: str) -> None:
        """Store it unless the key has a value."""
        if not await self.has(key):
            await self._redis.hsetnx(self.key, key, value)

    async def values(self) -> list[str]:
        return [value.decode() async for _, value in self._redis.hscan_iter(self.key, count=200)]


class Archive:
    def __init__(self, connection: Connection, repo_id: int) -> None:
        self._connection = connection
        self.answers = Shelf(connection, repo_id, "answers")
        self.texts = Shelf(connection, repo_id, "texts")  # by version, after the privacy filter
        self.digests = Shelf(connection, repo_id, "digests")  # of each text's substance, by version
        self.aliases = Shelf(connection, repo_id, "aliases")  # an earlier release's versions, by digest or blob
        self.notes = Shelf(connection, repo_id, "notes")
        self._runs = Shelf(connection, repo_id, "runs")
        self._feedback = Shelf(connection, repo_id, "feedback")

    async def keep_text(self, version: str, text: str, digest: str) -> None:
        """Stores the text and its digest in one step, unless the version has a text."""
        if not await self.texts.has(version):
            await self._connection.script(_KEEP_TEXT, [self.texts.key, self.digests.key], [version, text, digest])

    async def all_digested(self) -> bool:
        return int(await self._connection.script(_SURPLUS, [self.texts.key, self.digests.key])) <= 0

    async def undigested(self) -> list[str]:
        """The versions whose text an earlier release stored, with no digest beside it."""
        return sorted(await self.texts.names() - await self.digests.names())

    async def add_run(self, record: RunRecord) -> None:
        await self._runs.keep(record.id, record.model_dump_json())

    async def run(self, run_id: str) -> RunRecord | None:
        stored = await self._runs.get(run_id)
        return decode(RunRecord, stored, upgrade.run_record) if stored else None

    async def runs(self) -> list[RunRecord]:
        runs = [decode(RunRecord, stored, upgrade.run_record) for stored in await self._runs.values()]
        return sorted(runs, key=lambda run: run.started)

    async def add_feedback(self, feedback: Feedback) -> None:
        await self._feedback.put(feedback.id, feedback.model_dump_json())

    async def feedback(self) -> list[Feedback]:
        return [Feedback.model_validate_json(stored) for stored in await self._feedback.values()]
