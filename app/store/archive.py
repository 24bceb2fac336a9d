"""A repository's runs, filtered texts, saved answers, feedback and notes."""

from app.archive import Feedback, RunRecord
from app.store.connection import Connection
from app.store.encoding import pack, unpack
from app.store.expiry import ANSWER_SECONDS
from app.store.hashes import MutableHash
from app.store.keys import repo_key
from app.store.runs import Runs
from app.store.texts import Texts


class AnswerCache:
    """Models' answers, by the digest of their question. Each has a key of its own, so that it can expire."""

    def __init__(self, connection: Connection, repo_id: int) -> None:
        self._redis = connection.redis
        self._prefix = repo_key(repo_id, "answer", "")

    async def get(self, key: str) -> str | None:
        stored = await self._redis.get(self._prefix + key)
        return None if stored is None else unpack(stored)

    async def put(self, key: str, value: str) -> None:
        await self._redis.set(self._prefix + key, pack(value), ex=ANSWER_SECONDS)

    async def keep(self, key: str, value: str) -> bool:
        """Stores the answer, unless the question has one. True if it did."""
        return bool(await self._redis.set(self._prefix + key, pack(value), ex=ANSWER_SECONDS, nx=True))

    async def values(self) -> list[str]:
        keys = {key async for key in self._redis.scan_iter(f"{self._prefix}*", 1000)}
        return [unpack(stored) for stored in await self._redis.mget(keys) if stored] if keys else []


class Archive:
    def __init__(self, connection: Connection, repo_id: int) -> None:
        self.answers = AnswerCache(connection, repo_id)
        self.texts = Texts(connection, repo_id)
        self.digests = MutableHash(connection, repo_id, "digests")  # of each text's substance, by version
        self.aliases = MutableHash(connection, repo_id, "aliases")  # format 1's versions, by digest or blob
        self.notes = MutableHash(connection, repo_id, "notes")
        self.run_records = Runs(connection, repo_id)
        self._feedback = MutableHash(connection, repo_id, "feedback")

    async def keep_text(self, version: str, text: str, digest: str, earlier: str | None = None) -> None:
        """Stores the text unless the version has one. `earlier` is the version that it was probably made from."""
        if not await self.texts.has(version):
            # The digest goes first: a text without one is taken for format 1's.
            await self.digests.keep(version, digest)
            await self.texts.keep(version, text, earlier)

    async def note_digest(self, version: str, digest: str) -> None:
        """Records the substance that a text of format 1 has under today's rule."""
        if digest != version:
            await self.aliases.keep(digest, version)
        await self.digests.put(version, digest)

    async def run(self, run_id: str) -> RunRecord | None:
        stored = await self.run_records.get(run_id)
        return RunRecord.model_validate_json(stored) if stored else None

    async def runs(self, number: int | None = None) -> list[RunRecord]:
        """Oldest first. With a number, only that pull request's."""
        return sorted([run async for run in self.run_records.of_pull(number)], key=lambda run: run.started)

    async def add_feedback(self, feedback: Feedback) -> None:
        await self._feedback.put(feedback.id, feedback.model_dump_json())

    async def feedback(self) -> list[Feedback]:
        return [Feedback.model_validate_json(stored) async for _, stored in self._feedback.items()]
