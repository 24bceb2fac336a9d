"""The pack that answers a shallow fetch."""

import hashlib
import struct
import zlib
from collections.abc import Iterable, Iterator

from app.sandbox.github.git import SUBMODULE, Objects

_COMMIT = 1
_TREE = 2
_BLOB = 3


def objects_to_send(objects: Objects, wants: Iterable[str], haves: Iterable[str], blob_limit: float) -> list[str]:
    """What the wanted commits hold and the others do not, less blobs of `blob_limit` bytes or more."""
    seen: set[str] = set()

    def unseen(sha: str) -> Iterator[str]:
        if sha in seen:
            return
        seen.add(sha)
        yield sha
        if sha in objects.commits:
            yield from unseen(objects.commits[sha].tree)
        for entry in objects.trees.get(sha, {}).values():
            if entry.mode != SUBMODULE:
                yield from unseen(entry.sha)

    for commit in haves:
        seen.update(list(unseen(commit)))
    needed = [sha for commit in wants for sha in unseen(commit)]
    return [sha for sha in needed if sha not in objects.blobs or len(objects.blobs[sha]) < blob_limit]


def pack(objects: Objects, names: list[str]) -> bytes:
    data = b"".join([b"PACK", struct.pack(">II", 2, len(names)), *(_entry(objects, sha) for sha in names)])
    return data + hashlib.sha1(data, usedforsecurity=False).digest()


def _entry(objects: Objects, sha: str) -> bytes:
    kind = _BLOB if sha in objects.blobs else _TREE if sha in objects.trees else _COMMIT
    content = objects.blobs[sha] if kind == _BLOB else objects.encoded[sha]
    # The kind and the size's low four bits, then seven bits a byte. A high bit means that more follow.
    header = bytearray([kind << 4 | len(content) & 0x0F])
    rest = len(content) >> 4
    while rest:
        header[-1] |= 0x80
        header.append(rest & 0x7F)
        rest >>= 7
    return bytes(header) + zlib.compress(content, 1)
