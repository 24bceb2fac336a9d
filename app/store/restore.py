"""Adds what a backup holds and Redis lacks, in today's format. It overwrites nothing, so it is safe to repeat."""

from dataclasses import dataclass, field
from pathlib import Path

from app.migration import upgrade
from app.store.archive import AnswerCache
from app.store.backup_file import BackupLine, read_lines
from app.store.compressed import compressed_hash
from app.store.connection import Connection
from app.store.encoding import pack, unpack_document
from app.store.expiry import seconds_to_keep
from app.store.hashes import StoredHash
from app.store.keys import RepoKey, parse_key, repo_key
from app.store.ledgers import KEEP_FOR, pull_keys, read_ledger
from app.store.shown import ShownCheck

# Each script adds what is missing, and returns how many items it added and how many it found different.
_ADD_PLAIN = {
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
}
# Returns the ledger that is there already, if any. Tickets are added up, so that the next read outranks every other.
_ADD_LEDGER = (
    KEEP_FOR
    + """
local current = redis.call('HGET', KEYS[1], 'ledger')
if current then return current end
redis.call('HSET', KEYS[1], 'ledger', ARGV[1], 'revision', ARGV[2])
redis.call('HINCRBY', KEYS[1], 'tickets', ARGV[3])
keep_for(ARGV[4], ARGV[5])
"""
)


@dataclass
class Restored:
    added: int = 0
    kept: int = 0  # items that Redis holds with another value
    added_pulls: list[str] = field(default_factory=list)
    kept_pulls: list[str] = field(default_factory=list)


async def restore_backup(connection: Connection, file: Path) -> Restored:
    """The file has passed `verify`."""
    await connection.claim_format()
    restorer = _Restorer(connection)
    # Texts go first, so that a run can name the one that it read.
    for line in read_lines(file):
        if line.key.endswith(":texts"):
            await restorer.add(line)
    for line in read_lines(file):
        if not line.key.endswith(":texts"):
            await restorer.add(line)
    return restorer.restored


class _Restorer:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._redis = connection.redis
        self.restored = Restored()

    async def add(self, line: BackupLine) -> None:
        key = parse_key(line.key)
        if line.type == "ledger":
            await self._add_ledger(line)
        elif key is None:
            await self._add_plain(line)
        elif compressed := compressed_hash(self._connection, key):
            await self._add_compressed(line, compressed)
        elif key.kind in ("answer", "answers"):
            await self._add_answers(line, key)
        elif key.kind == "page":
            await self._add_page(line, key)
        elif key.kind == "check":
            await self._add_check(line)
        elif key.kind != "head":  # each ledger has been listed under its own
            await self._add_plain(line)

    async def _add_plain(self, line: BackupLine) -> None:
        args = [part for item in line.items.items() for part in item]
        added, kept = await self._connection.script(_ADD_PLAIN[line.type], [line.key], args)
        self.restored.added += added
        self.restored.kept += kept

    async def _add_ledger(self, line: BackupLine) -> None:
        ledger = line.ledger()
        args: list[str | bytes | float] = [pack(ledger.model_dump_json()), line.items["revision"]]
        args += [line.items.get("tickets", 0), seconds_to_keep(ledger), ledger.address.key]
        current = await self._connection.script(_ADD_LEDGER, pull_keys(ledger), args)
        pull = f"{ledger.address.repo.name}#{ledger.address.number}"
        if current is None:
            self.restored.added += 1
            self.restored.added_pulls.append(pull)
        elif read_ledger(current).model_dump(exclude={"outbox"}) != ledger.model_dump(exclude={"outbox"}):
            # The outbox of a format 1 backup still lists the posts that were delivered.
            self.restored.kept += 1
            self.restored.kept_pulls.append(pull)

    async def _add_compressed(self, line: BackupLine, compressed: StoredHash) -> None:
        for name in line.items:
            text = await compressed.decode(line.stored(name))
            if text is not None and await compressed.keep(name, text):
                self.restored.added += 1
            elif await compressed.get(name) != text:
                self.restored.kept += 1

    async def _add_answers(self, line: BackupLine, key: RepoKey) -> None:
        """Format 1 kept them all in one hash."""
        answers = AnswerCache(self._connection, key.repo_id)
        for name, answer in line.items.items():
            if await answers.keep(name or key.name, answer):
                self.restored.added += 1

    async def _add_page(self, line: BackupLine, key: RepoKey) -> None:
        page = unpack_document(line.stored(""), upgrade.page)
        ledger_seconds = await self._redis.ttl(repo_key(key.repo_id, "ledger", key.name))
        if await self._redis.set(line.key, pack(page), nx=True, ex=ledger_seconds if ledger_seconds > 0 else None):
            self.restored.added += 1
        elif unpack_document(await self._redis.get(line.key), upgrade.page) != page:
            self.restored.kept += 1

    async def _add_check(self, line: BackupLine) -> None:
        check = line.items[""]
        seconds = ShownCheck.model_validate_json(check).seconds_to_keep
        if await self._redis.set(line.key, check, nx=True, ex=seconds or None):
            self.restored.added += 1
        elif await self._redis.get(line.key) != check.encode():
            self.restored.kept += 1
