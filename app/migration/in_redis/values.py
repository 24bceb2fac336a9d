"""Rewrites each value of format 1, one at a time, and gives the caches their expiry.

A value is replaced only if it is still the one that was read, so nothing that another process wrote is undone.
"""

from app.migration import upgrade
from app.migration.in_redis.damage import skipping_damage
from app.publish import outbox
from app.publish.sender import done_posts
from app.store.archive import AnswerCache
from app.store.compressed import compressed_hash
from app.store.connection import Connection
from app.store.encoding import is_plain, pack, unpack_document
from app.store.expiry import PLANLESS_PULL_SECONDS, seconds_to_keep
from app.store.hashes import StoredHash
from app.store.keys import EVERY_REPOSITORY, RepoKey, parse_key, repo_key
from app.store.ledgers import KEEP_FOR, pull_keys, read_ledger
from app.store.shown import ShownCheck, ShownPages

_REPLACE_FIELD = """
if redis.call('HGET', KEYS[1], ARGV[1]) ~= ARGV[2] then return 0 end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
return 1
"""
_REPLACE_LEDGER = (
    KEEP_FOR
    + """
if redis.call('HGET', KEYS[1], 'ledger') ~= ARGV[1] then return end
redis.call('HSET', KEYS[1], 'ledger', ARGV[2])
keep_for(ARGV[3], ARGV[4])
"""
)
_REPLACE_STRING = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('SET', KEYS[1], ARGV[2], 'KEEPTTL') end"
_EXPIRE_STRING = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('EXPIRE', KEYS[1], ARGV[2]) end"
_EXPIRE_TICKETS = "if redis.call('HEXISTS', KEYS[1], 'ledger') == 0 then redis.call('EXPIRE', KEYS[1], ARGV[1]) end"
_LEAVE_HEAD = """
if (redis.call('HGET', KEYS[2], 'revision') or '') == ARGV[2] then redis.call('SREM', KEYS[1], ARGV[1]) end
"""


async def upgrade_values(connection: Connection) -> None:
    # Texts go first, so that a run can name the one that it read.
    for pattern in (f"{EVERY_REPOSITORY}:texts", EVERY_REPOSITORY):
        async for key in connection.redis.scan_iter(pattern, 1000):
            with skipping_damage(key.decode()):
                await _upgrade_key(connection, key.decode())


async def _upgrade_key(connection: Connection, key: str) -> None:
    parsed = parse_key(key)
    if parsed is None:
        return
    if compressed := compressed_hash(connection, parsed):
        await _compress(connection, compressed)
    elif parsed.kind == "ledger":
        await _upgrade_ledger(connection, key)
    elif parsed.kind == "page":
        await _upgrade_page(connection, key)
    elif parsed.kind == "check":
        await _expire_check(connection, key)
    elif parsed.kind == "answers":
        await _move_answers(connection, parsed)
    elif parsed.kind == "head":
        await _forget_earlier_head(connection, key, parsed)


async def _compress(connection: Connection, compressed: StoredHash) -> None:
    async for name, stored in compressed.stored_items():
        with skipping_damage(f"{compressed.key} {name}"):
            text = await compressed.decode(stored) if is_plain(stored) else None
            if text is None:
                continue
            packed = await compressed.encode(text)
            if await connection.script(_REPLACE_FIELD, [compressed.key], [name, stored, packed]):
                await compressed.note_stored(name, text)


async def _upgrade_ledger(connection: Connection, key: str) -> None:
    stored = await connection.redis.hget(key, "ledger")
    if stored is None:
        await connection.script(_EXPIRE_TICKETS, [key], [PLANLESS_PULL_SECONDS])
    elif is_plain(stored):
        ledger = read_ledger(stored)
        page = await ShownPages(connection).page(ledger.address)
        outbox.remove(ledger, done_posts(ledger, page))  # a closed pull request is never published again
        args = [stored, pack(ledger.model_dump_json()), seconds_to_keep(ledger), ledger.address.key]
        await connection.script(_REPLACE_LEDGER, pull_keys(ledger), args)


async def _upgrade_page(connection: Connection, key: str) -> None:
    stored = await connection.redis.get(key)
    if stored and is_plain(stored):
        await connection.script(_REPLACE_STRING, [key], [stored, pack(unpack_document(stored, upgrade.page))])


async def _expire_check(connection: Connection, key: str) -> None:
    stored = await connection.redis.get(key)
    if stored and (seconds := ShownCheck.model_validate_json(stored).seconds_to_keep):
        await connection.script(_EXPIRE_STRING, [key], [stored, seconds])


async def _move_answers(connection: Connection, key: RepoKey) -> None:
    old = StoredHash(connection, key.repo_id, "answers")
    cache = AnswerCache(connection, key.repo_id)
    async for name, answer in old.items():
        await cache.keep(name, answer)
        await connection.redis.hdel(old.key, name)


async def _forget_earlier_head(connection: Connection, key: str, head: RepoKey) -> None:
    """Format 1 went on listing a pull request under every head that it had had."""
    for pull in await connection.redis.smembers(key):
        ledger_key = repo_key(head.repo_id, "ledger", pull.decode())
        revision, stored = await connection.redis.hmget(ledger_key, "revision", "ledger")
        if stored is None or read_ledger(stored).head != head.name:
            await connection.script(_LEAVE_HEAD, [key, ledger_key], [pull, revision or ""])
