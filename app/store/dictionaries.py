"""Compresses a document against an earlier one like it, so that what they share is stored once.

Each push leaves a snapshot and a run record that repeat the findings of the one before. The first of such a series
becomes its zlib dictionary. A dictionary never changes, and is deleted only with its repository.
"""

import hashlib
import zlib

from app.store.connection import Connection
from app.store.encoding import PACKED_WITH_DICTIONARY, pack, unpack
from app.store.keys import repo_key

ID_LENGTH = 16
LONGEST = 24 * 1024  # zlib looks back 32 KiB, so this leaves room for a text to grow
WORTH_SHARING = 600  # packed bytes
GOOD_ENOUGH = 0.75  # of the size without a dictionary


def _pack_with(dictionary: bytes, text: str) -> bytes:
    compressor = zlib.compressobj(zdict=dictionary)
    return PACKED_WITH_DICTIONARY + _id_of(dictionary) + compressor.compress(text.encode()) + compressor.flush()


def _id_of(dictionary: bytes) -> bytes:
    return hashlib.sha256(dictionary).digest()[:ID_LENGTH]


class Dictionaries:
    def __init__(self, connection: Connection, repo_id: int) -> None:
        self._redis = connection.redis
        self._key = repo_key(repo_id, "dictionaries")

    async def pack(self, series: str, text: str) -> bytes:
        """A text that has little in common with the dictionary of its series becomes the next one."""
        alone = pack(text)
        if len(alone) < WORTH_SHARING:
            return alone
        current_id = await self._redis.hget(self._key, f"current:{series}")
        if current_id and (current := await self._load(current_id)):
            shared = _pack_with(current, text)
            if len(shared) <= GOOD_ENOUGH * len(alone):
                return shared
        dictionary = text.encode()[:LONGEST]
        fields = {_id_of(dictionary): zlib.compress(dictionary), f"current:{series}": _id_of(dictionary)}
        await self._redis.hset(self._key, mapping=fields)
        return _pack_with(dictionary, text)

    async def unpack(self, stored: bytes) -> str | None:
        """None if a purge has deleted the dictionary."""
        if not stored.startswith(PACKED_WITH_DICTIONARY):
            return unpack(stored)
        dictionary = await self._load(stored[1 : 1 + ID_LENGTH])
        if dictionary is None:
            return None
        return zlib.decompressobj(zdict=dictionary).decompress(stored[1 + ID_LENGTH :]).decode()

    async def _load(self, dictionary_id: bytes) -> bytes | None:
        stored = await self._redis.hget(self._key, dictionary_id)
        return zlib.decompress(stored) if stored else None
