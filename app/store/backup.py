"""The record as a gzipped file of JSON lines, which any later release and any Redis can take back.

Queues, locks and rate limits are left out: the sweeper queues unfinished runs again.
"""

import gzip
import zlib
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO, Literal, Self

from pydantic import BaseModel, model_validator

from app.ledger.ledger import Ledger
from app.migration import upgrade
from app.store import counters
from app.store.connection import FORMAT, Connection, NewerFormat
from app.store.encoding import decode
from app.store.ledgers import UNFINISHED

LEDGERS = "pp:repo:*:ledger:*"
RECORD = ("pp:repo:*", "pp:repos", "pp:spent:*", counters.KEY, UNFINISHED)
FIELDS_A_LINE = 20

# Each script adds what is missing, and returns how many items it added and how many it found different.
_RESTORE = {
    "string": """
if redis.call('SET', KEYS[1], ARGV[2], 'NX') then return {1, 0} end
return {0, redis.call('GET', KEYS[1]) == ARGV[2] and 0 or 1}""",
    "hash": """
local added, kept = 0, 0
for i = 1, #ARGV, 2 do
  if redis.call('HSETNX', KEYS[1], ARGV[i], ARGV[i + 1]) == 1 then added = added + 1
  elseif redis.call('HGET', KEYS[1], ARGV[i]) ~= ARGV[i + 1] then kept = kept + 1 end
end
return {added, kept}""",
    "set": """
local added = 0
for i = 1, #ARGV, 2 do added = added + redis.call('SADD', KEYS[1], ARGV[i]) end
return {added, 0}""",
    "zset": """
local added = 0
for i = 1, #ARGV, 2 do added = added + redis.call('ZADD', KEYS[1], 'NX', ARGV[i + 1], ARGV[i]) end
return {added, 0}""",
    # Whole or not at all. Tickets are added up, so that the next read outranks every earlier one.
    "ledger": """
local saved = {}
for i = 1, #ARGV, 2 do saved[ARGV[i]] = ARGV[i + 1] end
local current = redis.call('HGET', KEYS[1], 'ledger')
if current then return {0, current == saved.ledger and 0 or 1} end
redis.call('HSET', KEYS[1], 'ledger', saved.ledger, 'revision', saved.revision)
redis.call('HINCRBY', KEYS[1], 'tickets', saved.tickets or 0)
return {1, 0}""",
}


class Damaged(Exception):
    def __init__(self, file: Path) -> None:
        super().__init__(f"{file} is damaged, cut short or not a Plan Panel backup. Nothing was changed.")


class Header(BaseModel):
    backup_of: Literal["plan-panel"]
    format: int


class Entry(BaseModel):
    """A key, or part of a large one. A string has one item with no name, and a set's items have no value."""

    key: str
    type: Literal["string", "hash", "set", "zset", "ledger"]
    items: dict[str, str]

    @model_validator(mode="after")
    def _belongs_to_the_record(self) -> Self:
        if not (self.items and any(fnmatchcase(self.key, pattern) for pattern in RECORD)):
            raise ValueError("not part of the record")
        if self.type == "ledger" and not self.items.keys() >= {"ledger", "revision"}:
            raise ValueError("half a ledger")
        return self

    @property
    def pull(self) -> str:
        address = decode(Ledger, self.items["ledger"], upgrade.ledger).address
        return f"{address.repo.name}#{address.number}"


@dataclass
class Restored:
    added: int = 0
    kept: int = 0  # items that Redis holds with another value
    added_pulls: list[str] = field(default_factory=list)
    kept_pulls: list[str] = field(default_factory=list)


async def back_up(connection: Connection, stream: IO[bytes]) -> int:
    """Returns the number of pull requests. The service may be running."""
    ledgers = 0
    with gzip.open(stream, "wt", compresslevel=6, encoding="utf-8") as lines:
        print(Header(backup_of="plan-panel", format=FORMAT).model_dump_json(), file=lines)
        async for entry in _record(connection):
            ledgers += entry.type == "ledger"
            print(entry.model_dump_json(), file=lines)
    return ledgers


async def _keys(connection: Connection, *patterns: str) -> list[str]:
    return sorted({key.decode() for pattern in patterns async for key in connection.redis.scan_iter(pattern, 1000)})


async def _record(connection: Connection) -> AsyncIterator[Entry]:
    # Ledgers first: whatever one refers to was stored before it, and so is there when its turn comes.
    for key in await _keys(connection, LEDGERS):
        if b"ledger" in (items := await connection.redis.hgetall(key)):
            yield Entry(key=key, type="ledger", items=items)
    for key in await _keys(connection, *RECORD):
        if not fnmatchcase(key, LEDGERS):
            async for entry in _parts(connection, key):
                yield entry


async def _parts(connection: Connection, key: str) -> AsyncIterator[Entry]:
    redis, cursor = connection.redis, 0
    kind = (await redis.type(key)).decode()
    while kind != "none":
        if kind == "hash":
            cursor, items = await redis.hscan(key, cursor, count=FIELDS_A_LINE)
        elif kind == "set":
            items = dict.fromkeys(await redis.smembers(key), "")
        elif kind == "zset":
            items = {member: str(score) for member, score in await redis.zrange(key, 0, -1, withscores=True)}
        else:
            items = {"": value} if (value := await redis.get(key)) is not None else {}
        if items:
            yield Entry(key=key, type=kind, items=items)
        if not cursor:
            return


def _entries(file: Path) -> Iterator[Entry]:
    with gzip.open(file) as lines:
        if (found := Header.model_validate_json(lines.readline(1000)).format) > FORMAT:
            raise NewerFormat(found)
        yield from map(Entry.model_validate_json, lines)


def verify(file: Path) -> None:
    """Reads it to the end, so that a bad file is refused before anything is written."""
    try:
        for entry in _entries(file):
            if entry.type == "ledger":
                decode(Ledger, entry.items["ledger"], upgrade.ledger)
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error):
        raise Damaged(file) from None


async def restore(connection: Connection, file: Path) -> Restored:
    """Adds what Redis lacks and overwrites nothing, so it is safe to repeat. The file has passed `verify`."""
    restored = Restored()
    for entry in _entries(file):
        items = [part for item in entry.items.items() for part in item]
        added, kept = await connection.script(_RESTORE[entry.type], [entry.key], items)
        restored.added += added
        restored.kept += kept
        if entry.type == "ledger" and (added or kept):
            (restored.added_pulls if added else restored.kept_pulls).append(entry.pull)
    return restored
