"""Writes the record to a backup. It only reads Redis, so it works when that is full, and in either format."""

import gzip
from collections.abc import AsyncIterator
from typing import IO

from app.store.backup_file import RECORD, BackupLine, Header
from app.store.compressed import compressed_hash
from app.store.connection import Connection
from app.store.encoding import is_plain, unpack
from app.store.hashes import FIELDS_AT_ONCE, StoredHash
from app.store.keys import EVERY_LEDGER, parse_key

NOT_COPIED = ("ledger", "dictionaries", "text-index")  # ledgers go first, and a restore compresses afresh


async def back_up(connection: Connection, stream: IO[bytes]) -> int:
    """Returns the number of pull requests. The service may be running."""
    header = Header(backup_of="plan-panel", format=await connection.check_format())
    pulls = 0
    with gzip.open(stream, "wt", compresslevel=6, encoding="utf-8") as file:
        print(header.model_dump_json(), file=file)
        async for line in record_lines(connection):
            print(line.model_dump_json(), file=file)
            if line.type == "ledger":
                pulls += 1
    return pulls


async def record_lines(connection: Connection) -> AsyncIterator[BackupLine]:
    # Ledgers first: whatever one refers to was stored before it, and so is there when its turn comes.
    for key in await _keys(connection, EVERY_LEDGER):
        items = await connection.redis.hgetall(key)
        if stored := items.get(b"ledger"):
            items[b"ledger"] = unpack(stored)
            yield BackupLine(key=key, type="ledger", items=items, upgraded=not is_plain(stored))
    for key in await _keys(connection, *RECORD):
        parsed = parse_key(key)
        if parsed and parsed.kind in NOT_COPIED:
            continue
        compressed = compressed_hash(connection, parsed) if parsed else None
        async for line in _decompressed(compressed) if compressed else _as_stored(connection, key):
            yield line


async def _keys(connection: Connection, *patterns: str) -> list[str]:
    return sorted({key.decode() for pattern in patterns async for key in connection.redis.scan_iter(pattern, 1000)})


async def _decompressed(compressed: StoredHash) -> AsyncIterator[BackupLine]:
    async for name, stored in compressed.stored_items():
        text = stored.decode() if is_plain(stored) else await compressed.decode(stored)
        if text is not None:
            yield BackupLine(key=compressed.key, type="hash", items={name: text}, upgraded=not is_plain(stored))


async def _as_stored(connection: Connection, key: str) -> AsyncIterator[BackupLine]:
    redis = connection.redis
    kind = (await redis.type(key)).decode()
    if kind == "string" and (stored := await redis.get(key)) is not None:
        yield BackupLine(key=key, type="string", items={"": unpack(stored)}, upgraded=not is_plain(stored))
    elif kind == "set" and (members := await redis.smembers(key)):
        yield BackupLine(key=key, type="set", items=dict.fromkeys(members, ""))
    elif kind == "zset" and (scores := await redis.zrange(key, 0, -1, withscores=True)):
        yield BackupLine(key=key, type="zset", items={member: str(score) for member, score in scores})
    elif kind == "hash":
        cursor = None
        while cursor != 0:
            cursor, items = await redis.hscan(key, cursor or 0, count=FIELDS_AT_ONCE)
            if items:
                yield BackupLine(key=key, type="hash", items=items)
