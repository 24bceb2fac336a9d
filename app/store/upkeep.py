"""What only an operator asks of Redis: how safely it keeps data, and to forget a repository."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from redis.exceptions import ResponseError

from app.store.connection import Connection
from app.store.keys import REPOSITORIES, repo_key
from app.store.ledgers import UNFINISHED, Ledgers
from app.store.organisations import Organisations
from app.store.queue import Queue


@dataclass(frozen=True)
class Durability:
    append_only: bool
    fsync: str | None  # hosted servers do not tell
    evicts: bool


async def durability(connection: Connection) -> Durability | None:
    """None if the server will not say."""
    try:
        info = await connection.redis.info()
    except ResponseError:
        return None
    fsync = None
    with suppress(ResponseError):
        fsync = (await connection.redis.config_get("appendfsync")).get("appendfsync")
    evicts = bool(info.get("maxmemory")) and info.get("maxmemory_policy") != "noeviction"
    return Durability(bool(info.get("aof_enabled")), fsync, evicts)


async def purge(connection: Connection, repo_id: int) -> None:
    """Deletes all of a repository. Its name goes last, so that a purge that was interrupted can be repeated."""
    redis = connection.redis
    await Queue(connection).drop_jobs_of(repo_id)  # or a timer would start its record again
    await _forget_owner_of_last(connection, repo_id)
    for member in [member async for member, _ in redis.zscan_iter(UNFINISHED, f"{repo_id}:*")]:
        await redis.zrem(UNFINISHED, member)
    async with redis.pipeline(transaction=False) as deletions:
        async for key in redis.scan_iter(repo_key(repo_id, "*"), 1000):
            deletions.unlink(key)
        await deletions.hdel(REPOSITORIES, repo_id).execute()
    kept = await durability(connection)
    if kept is None or kept.append_only:
        await _rewrite_file(connection)


async def _forget_owner_of_last(connection: Connection, repo_id: int) -> None:
    """Deletes the owner's shared config and roles, if no other repository of that owner is on record."""
    names = await Ledgers(connection).repositories()
    owners = {each: name.partition("/")[0].lower() for each, name in names.items()}
    owner = owners.pop(repo_id, None)
    if owner and owner not in owners.values():
        await Organisations(connection).forget(owner)


async def _rewrite_file(connection: Connection) -> None:
    """Rewrites the append-only file, which still holds what was deleted."""
    with suppress(ResponseError):  # hosted servers keep this to themselves
        await connection.redis.bgrewriteaof()
        while (await connection.redis.info("persistence")).get("aof_rewrite_in_progress"):
            await asyncio.sleep(0.05)
