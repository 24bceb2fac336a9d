"""The connection to Redis, and the version of what is stored there."""

import asyncio
from collections.abc import Sequence
from typing import Any

from arq import ArqRedis
from redis.asyncio import BlockingConnectionPool
from redis.asyncio.retry import Retry
from redis.backoff import ConstantBackoff
from redis.commands.core import AsyncScript
from redis.exceptions import ConnectionError, RedisError, TimeoutError

from app.settings import SettingsError

FORMAT = 1
FORMAT_KEY = "pp:format"
Unavailable = (RedisError, OSError)
RETRY_PAUSE = 0.25
PATIENT_RETRIES = 1200


class NewerFormat(Exception):
    def __init__(self, found: int) -> None:
        super().__init__(
            f"The stored data has format {found}, and this release reads up to {FORMAT}. "
            "Nothing was changed. Upgrade Plan Panel."
        )


class _Redis(ArqRedis):
    async def execute_command(self, *args: Any, **options: Any) -> Any:
        # redis-py sends under asyncio.wait_for, which on Python 3.11 can swallow a cancellation.
        task = asyncio.current_task()
        assert task is not None
        before = task.cancelling()
        result = await super().execute_command(*args, **options)  # type: ignore[no-untyped-call]
        if task.cancelling() > before:
            raise asyncio.CancelledError
        return result


class Connection:
    """Workers are `patient`: they sit out a restart of Redis, so that an answer in hand is not lost. The web is not."""

    def __init__(self, url: str, *, patient: bool = False) -> None:
        retry = Retry(ConstantBackoff(RETRY_PAUSE if patient else 0), PATIENT_RETRIES if patient else 1)
        try:
            pool = BlockingConnectionPool.from_url(
                url,
                max_connections=32,
                timeout=None if patient else 3,
                socket_timeout=10 if patient else 3,
                retry=retry,
                retry_on_error=[ConnectionError, TimeoutError, OSError],
            )
        except ValueError:
            raise SettingsError("REDIS_URL must look like redis://HOST:PORT/0, rediss://… or unix://PATH.") from None
        # redis-py types each command as either sync or async, which no caller can satisfy.
        self.redis: Any = _Redis(pool)
        self._scripts: dict[str, AsyncScript] = {}

    async def script(self, source: str, keys: Sequence[str], args: Sequence[str | bytes | float] = ()) -> Any:
        if source not in self._scripts:
            self._scripts[source] = self.redis.register_script(source)
        return await self._scripts[source](keys=keys, args=args)

    async def check_format(self) -> None:
        await self.redis.set(FORMAT_KEY, FORMAT, nx=True)
        if (found := int(await self.redis.get(FORMAT_KEY))) > FORMAT:
            raise NewerFormat(found)

    async def aclose(self) -> None:
        await self.redis.aclose(close_connection_pool=True)


def repo_key(repo_id: int, *parts: object) -> str:
    """Everything stored about a repository shares one prefix: it survives a rename, and can be purged alone."""
    return ":".join(map(str, ("pp:repo", repo_id, *parts)))


# Lua that sets `now` to Redis's clock in milliseconds, so that workers' clocks need not agree.
NOW = "local t = redis.call('TIME'); local now = t[1] * 1000 + math.floor(t[2] / 1000)\n"
