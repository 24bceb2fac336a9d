"""A repository's Redis hashes, read and written as text."""

from collections.abc import AsyncIterator, Sequence

from app.store.connection import Connection
from app.store.keys import repo_key

FIELDS_AT_ONCE = 20


class StoredHash:
    """Texts by name. A subclass says how its values are compressed."""

    def __init__(self, connection: Connection, repo_id: int, *name: str) -> None:
        self._redis = connection.redis
        self.key = repo_key(repo_id, *name)

    async def encode(self, text: str) -> bytes:
        return text.encode()

    async def decode(self, stored: bytes) -> str | None:
        """None if the value builds on something that a purge has deleted."""
        return stored.decode()

    async def note_stored(self, name: str, text: str) -> None:
        """Called once the text is in the hash."""

    async def get(self, name: str) -> str | None:
        stored = await self._redis.hget(self.key, name)
        return None if stored is None else await self.decode(stored)

    async def get_many(self, names: Sequence[str]) -> list[str | None]:
        found = await self._redis.hmget(self.key, names) if names else []
        return [None if stored is None else await self.decode(stored) for stored in found]

    async def has(self, name: str) -> bool:
        return bool(await self._redis.hexists(self.key, name))

    async def size(self) -> int:
        return int(await self._redis.hlen(self.key))

    async def keep(self, name: str, text: str) -> bool:
        """Stores the text, unless the name has one. True if it did."""
        if await self.has(name) or not await self._redis.hsetnx(self.key, name, await self.encode(text)):
            return False
        await self.note_stored(name, text)
        return True

    async def stored_items(self) -> AsyncIterator[tuple[str, bytes]]:
        """Reads a few at a time. Redis may give a name twice if the hash shrinks meanwhile."""
        async for name, stored in self._redis.hscan_iter(self.key, count=FIELDS_AT_ONCE):
            yield name.decode(), stored

    async def items(self) -> AsyncIterator[tuple[str, str]]:
        async for name, stored in self.stored_items():
            if (text := await self.decode(stored)) is not None:
                yield name, text


class MutableHash(StoredHash):
    """Short texts that may be replaced."""

    async def put(self, name: str, text: str) -> None:
        await self._redis.hset(self.key, name, text)
