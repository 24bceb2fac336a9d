"""What Plan Panel needs of a Redis server. Some hosted ones lack it, so it is tried at start."""

from redis.exceptions import OutOfMemoryError, ResponseError

from app.settings import SettingsError
from app.store.connection import Connection

_KEYS = ("pp:probe:a", "arq:probe:b")  # in two of a cluster's slots
_PROBE = "redis.call('TIME'); return redis.call('EXISTS', ARGV[1]) + redis.call('EXISTS', ARGV[2])"


async def check_requirements(connection: Connection) -> None:
    """Raises SettingsError, which says what is needed. It writes nothing."""
    try:
        await connection.script(_PROBE, [], _KEYS)
        await connection.redis.pipeline(transaction=True).exists(*_KEYS).execute()
    except OutOfMemoryError:
        raise
    except ResponseError as refusal:
        raise SettingsError(
            f"The server at REDIS_URL refuses what Plan Panel needs ({refusal}). It must allow transactions, and Lua "
            "scripts that use keys which they do not declare, on all keys under `pp:` and `arq:`. Use a single Redis "
            "or Valkey node: Cluster and ElastiCache Serverless will not do."
        ) from None
