"""A repository's filtered plan texts, by version. An edited plan is stored as the lines that changed."""

import hashlib
import json
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from app.store.connection import Connection
from app.store.encoding import PACKED_AS_EDITS, pack, to_json, unpack
from app.store.hashes import MutableHash, StoredHash

LONGEST_CHAIN = 30  # of edits upon edits, each of which is one more read
OPENING_LENGTH = 100

Piece = str | list[int]  # new text, or the start and end of a range of the base's lines


class _Rebuilt(NamedTuple):
    text: str
    chain: int  # how many edits it took


def _pieces(base: str, text: str) -> list[Piece]:
    lines = text.splitlines(keepends=True)
    return [
        [step.src_start, step.src_end] if step.tag == "equal" else "".join(lines[step.dest_start : step.dest_end])
        for step in Indel.opcodes(base.splitlines(keepends=True), lines)
        if step.tag != "delete"
    ]


def _joined(base: str, pieces: Sequence[Piece]) -> str:
    lines = base.splitlines(keepends=True)
    return "".join(piece if isinstance(piece, str) else "".join(lines[piece[0] : piece[1]]) for piece in pieces)


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def _newest_like(text: str) -> str:
    """The index's name for the newest text that opens as this one does."""
    return f"opening:{_short_hash(text[:OPENING_LENGTH])}"


class Texts(StoredHash):
    """A text is never replaced, since later ones build on it."""

    def __init__(self, connection: Connection, repo_id: int) -> None:
        super().__init__(connection, repo_id, "texts")
        self._index = MutableHash(connection, repo_id, "text-index")  # versions, by content and by opening

    async def keep(self, name: str, text: str, earlier: str | None = None) -> bool:
        """`earlier` is the version that it was probably made from."""
        if not await self._redis.hsetnx(self.key, name, await self.encode(text, earlier)):
            return False
        await self.note_stored(name, text)
        return True

    async def note_stored(self, name: str, text: str) -> None:
        await self._redis.hset(self._index.key, mapping={_short_hash(text): name, _newest_like(text): name})

    async def version_of(self, text: str) -> str | None:
        """The version that has exactly this text."""
        version = await self._index.get(_short_hash(text))
        return version if version and await self.get(version) == text else None

    async def encode(self, text: str, earlier: str | None = None) -> bytes:
        whole = pack(text)
        base_version = earlier or await self._index.get(_newest_like(text))
        stored = await self._redis.hget(self.key, base_version) if base_version else None
        base = await self._rebuild(stored) if stored else None
        if base is None or base.chain >= LONGEST_CHAIN:
            return whole
        pieces = _pieces(base.text, text)
        if _joined(base.text, pieces) != text:  # lines are compared by their hashes
            return whole
        edits = PACKED_AS_EDITS + zlib.compress(to_json([base_version, pieces]).encode())
        return min(whole, edits, key=len)

    async def decode(self, stored: bytes) -> str | None:
        rebuilt = await self._rebuild(stored)
        return rebuilt.text if rebuilt else None

    async def _rebuild(self, stored: bytes) -> _Rebuilt | None:
        if not stored.startswith(PACKED_AS_EDITS):
            return _Rebuilt(unpack(stored), 0)
        base_version, pieces = json.loads(unpack(stored))
        stored_base = await self._redis.hget(self.key, base_version)
        base = await self._rebuild(stored_base) if stored_base else None
        return _Rebuilt(_joined(base.text, pieces), base.chain + 1) if base else None
