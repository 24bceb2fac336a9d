"""What each pull request that carried one version of a plan knew of it."""

import json

from app.migration import upgrade
from app.store.connection import Connection
from app.store.dictionaries import Dictionaries
from app.store.encoding import is_plain, unpack_document
from app.store.hashes import StoredHash

COMMIT_LENGTH = 40


class Snapshots(StoredHash):
    """By the pull request's key."""

    def __init__(self, connection: Connection, repo_id: int, version: str) -> None:
        super().__init__(connection, repo_id, "version", version)
        self._dictionaries = Dictionaries(connection, repo_id)

    async def pull_numbers(self) -> set[int]:
        """Reads no snapshot. The merge queue's go by commit, and are left out."""
        return {int(key) for key in await self._redis.hkeys(self.key) if len(key) < COMMIT_LENGTH}

    async def queue_commits(self) -> set[str]:
        """The merge queue's commits that have carried it."""
        return {key.decode() for key in await self._redis.hkeys(self.key) if len(key) >= COMMIT_LENGTH}

    async def encode(self, text: str) -> bytes:
        snapshot = json.loads(text)
        return await self._dictionaries.pack(f"plan:{snapshot.get('number')}:{snapshot['plan']['path']}", text)

    async def decode(self, stored: bytes) -> str | None:
        if is_plain(stored):
            return unpack_document(stored, upgrade.snapshot)
        return await self._dictionaries.unpack(stored)
