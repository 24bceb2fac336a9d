"""How a value is written in Redis. Its first byte says in which way.

Format 1 wrote plain UTF-8, which never starts with one of these marks. So a store can be read while half of it is
upgraded, and before any of it is.
"""

import json
import zlib

from app.migration.steps import Step

PACKED = b"\xff"  # then zlib
PACKED_WITH_DICTIONARY = b"\xfe"  # then the dictionary's id, then zlib
PACKED_AS_EDITS = b"\xfd"  # then zlib of the edits to another text


def is_plain(stored: bytes) -> bool:
    return not stored.startswith((PACKED, PACKED_WITH_DICTIONARY, PACKED_AS_EDITS))


def pack(text: str) -> bytes:
    return PACKED + zlib.compress(text.encode())


def unpack(stored: bytes) -> str:
    return (stored if is_plain(stored) else zlib.decompress(stored[1:])).decode()


def unpack_document(stored: bytes, upgrade: Step) -> str:
    """The document's JSON in today's format."""
    return to_json(upgrade(json.loads(stored))) if is_plain(stored) else unpack(stored)


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
