"""A repository's runs, filtered texts, saved answers, feedback and last valid config."""

from app.archive import Feedback, RunRecord
from app.store.connection import Connection, repo_key


class Shelf:
    """Strings by key, within one repository."""

    def __init__(self, connection: Connection, repo_id: int, name: str) -> None:
        self._redis, self._key = connection.redis, repo_key(repo_id, name)

    async def get(self, key: str) -> str | None:
        value = await self._redis.hget(self._key, key)
        return None if value is None else value.decode()

    async def put(self, key: str, value: str) -> None:
        await self._redis.hset(self._key, key, value)

    async def keep(self, key: str, value: str) -> None:
        """Store it unless the key has a value."""
        if not await self._redis.hexists(self._key, key):
            await self._redis.hsetnx(self._key, key, value)

    async def values(self) -> list[str]:
        return [value.decode() async for _, value in self._redis.hscan_iter(self._key, count=200)]


class Archive:
    def __init__(self, connection: Connection, repo_id: int) -> None:
        self.answers = Shelf(connection, repo_id, "answers")
        self.texts = Shelf(connection, repo_id, "texts")  # by version, after the privacy filter
        self.notes = Shelf(connection, repo_id, "notes")
        self._runs = Shelf(connection, repo_id, "runs")
        self._feedback = Shelf(connection, repo_id, "feedback")

    async def add_run(self, record: RunRecord) -> None:
        await self._runs.keep(record.id, record.model_dump_json())

    async def run(self, run_id: str) -> RunRecord | None:
        stored = await self._runs.get(run_id)
        return RunRecord.model_validate_json(stored) if stored else None

    async def runs(self) -> list[RunRecord]:
        return sorted(map(RunRecord.model_validate_json, await self._runs.values()), key=lambda run: run.started)

    async def add_feedback(self, feedback: Feedback) -> None:
        await self._feedback.put(feedback.id, feedback.model_dump_json())

    async def feedback(self) -> list[Feedback]:
        return [Feedback.model_validate_json(stored) for stored in await self._feedback.values()]
