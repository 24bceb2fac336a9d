"""What only an operator asks of Redis: how safely it keeps data, and to forget a repository."""

from contextlib import suppress
from dataclasses import dataclass

from redis.exceptions import RedisError, ResponseError

from app.store.connection import Connection, repo_key
from app.store.ledgers import UNFINISHED

RedisFailure = RedisError  # without OSError, which a command that also writes files must tell apart


@dataclass(frozen=True)
class Durability:
    append_only: bool
    fsync: str | None  # hosted servers do not tell
    evicts: bool


async def durability(connection: Connection) -> Durability:
    info, fsync = await connection.redis.info(), None
    with suppress(ResponseError):
        fsync = (await connection.redis.config_get("appendfsync")).get("appendfsync")
    evicts = bool(info.get("maxmemory")) and info.get("maxmemory_policy") != "noeviction"
    return Durability(bool(info.get("aof_enabled")), fsync, evicts)


async def purge(connection: Connection, repo_id: int) -> None:
    """The name goes last, so that a purge that was interrupted can be repeated."""
    redis = connection.redis
    for member in [member async for member, _ in redis.zscan_iter(UNFINISHED, f"{repo_id}:*")]:
        await redis.zrem(UNFINISHED, member)
    async with redis.pipeline(transaction=False) as deletions:
        async for key in redis.scan_iter(repo_key(repo_id, "*"), 1000):
            deletions.unlink(key)
        await deletions.hdel("pp:repos", repo_id).execute()
    with suppress(ResponseError):  # until it is rewritten, the append-only file still holds the text
        await redis.bgrewriteaof()
