"""The connection to Redis, and the version of what is stored there."""

import asyncio
import math
import time
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

import structlog
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.connection import AbstractConnection
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.commands.core import AsyncScript
from redis.exceptions import (
    AuthenticationError,
    ConnectionError,
    OutOfMemoryError,
    RedisError,
    ResponseError,
    TimeoutError,
)

from app.migration import FORMAT
from app.settings import SettingsError

FORMAT_KEY = "pp:format"
UPGRADING_KEY = "pp:upgrading"  # set while values of format 1 may be left
Unavailable = (RedisError,)
Full = OutOfMemoryError
REDIS_IS_FULL = "Redis has reached `maxmemory`. Raise it, or free some memory with `plan-panel runs purge`."
RETRY_PAUSE = 0.25
UNTRUSTED = (
    "The certificate of the server at REDIS_URL is not trusted. Add `?ssl_ca_certs=FILE` to the URL, or "
    "`?ssl_cert_reqs=none` if the host signs its own and publishes none, as Heroku does."
)
log = structlog.get_logger()

# Every script starts with this, since a newer release may take the data over while this one runs.
_GUARD = f"if tonumber(redis.call('GET', '{FORMAT_KEY}') or 0) > {FORMAT} then return redis.error_reply('NEWER') end\n"
# Lua that sets `now` to Redis's clock in milliseconds, so that workers' clocks need not agree.
NOW = "local t = redis.call('TIME'); local now = t[1] * 1000 + math.floor(t[2] / 1000)\n"
# A script whose reply was lost is sent again. With a `receipt()` as its last key, this makes it count once.
ONCE = "if not redis.call('SET', KEYS[#KEYS], 1, 'NX', 'EX', 3600) then return 1 end\n"
_CLAIM_FORMAT = f"""
local found = tonumber(redis.call('GET', KEYS[1]))
if found == {FORMAT} then return end
redis.call('SET', KEYS[1], {FORMAT})
if found then redis.call('SET', KEYS[2], 1) end
"""


class NewerFormat(Exception):
    def __init__(self, found: int) -> None:
        super().__init__(
            f"The stored data has format {found}, and this release reads up to {FORMAT}. "
            "Nothing was changed. Upgrade Plan Panel."
        )


class UntrustedCertificate(ConnectionError):
    """No wait mends this."""


def _reporting_closed_sockets(base: type[AbstractConnection]) -> type[AbstractConnection]:
    """uvloop raises RuntimeError on a write to a socket that Redis has closed. This makes that an outage."""

    class Reporting(base):  # type: ignore[valid-type,misc]
        async def send_packed_command(self, command: Any, check_health: bool = True) -> None:
            try:
                await super().send_packed_command(command, check_health)
            except RuntimeError as error:
                raise ConnectionError(str(error)) from error

    return Reporting


class _Redis(Redis):
    patient = False
    last_outage = -math.inf

    async def execute_command(self, *args: Any, **options: Any) -> Any:
        task = asyncio.current_task()
        assert task is not None
        before = task.cancelling()
        while True:
            try:
                return await super().execute_command(*args, **options)  # type: ignore[no-untyped-call]
            except (ConnectionError, TimeoutError, OSError) as error:
                if "CERTIFICATE_VERIFY_FAILED" in str(error):
                    raise UntrustedCertificate(UNTRUSTED) from None
                if isinstance(error, AuthenticationError) or not self.patient:
                    raise error if isinstance(error, RedisError) else ConnectionError(error) from None
                if time.monotonic() - self.last_outage > 15:
                    log.warning("waiting for Redis", error=type(error).__name__)
                self.last_outage = time.monotonic()
            finally:
                # redis-py sends under asyncio.wait_for, which on Python 3.11 can swallow a cancellation.
                if task.cancelling() > before:
                    raise asyncio.CancelledError
            await asyncio.sleep(RETRY_PAUSE)


class Connection:
    """One process's way to Redis. A `patient` one waits out a restart, so that a worker loses no paid answer."""

    def __init__(self, url: str, *, patient: bool = False) -> None:
        try:
            pool = BlockingConnectionPool.from_url(
                url,
                max_connections=32,
                timeout=None if patient else 3,
                socket_timeout=10 if patient else 3,
                retry=Retry(NoBackoff(), 1),
                retry_on_error=[ConnectionError],
            )
        except ValueError:
            raise SettingsError("REDIS_URL must look like redis://HOST:PORT/0, rediss://… or unix://PATH.") from None
        pool.connection_class = _reporting_closed_sockets(pool.connection_class)
        # redis-py types each command as either sync or async, which no caller can satisfy.
        self.redis: Any = _Redis(connection_pool=pool)
        self.redis.patient = patient
        self._scripts: dict[str, AsyncScript] = {}

    def lose_patience(self) -> None:
        self.redis.patient = False

    @property
    def seconds_since_outage(self) -> float:
        return float(time.monotonic() - self.redis.last_outage)

    async def script(self, source: str, keys: Sequence[str], args: Sequence[str | bytes | float] = ()) -> Any:
        if source not in self._scripts:
            self._scripts[source] = self.redis.register_script(_GUARD + source)
        try:
            return await self._scripts[source](keys=keys, args=args)
        except ResponseError:
            await self.check_format()
            raise

    async def check_format(self) -> int:
        """The format of what is stored, or NewerFormat. It writes nothing, so it works when Redis is full."""
        found = int(await self.redis.get(FORMAT_KEY) or FORMAT)
        if found > FORMAT:
            raise NewerFormat(found)
        return found

    async def claim_format(self) -> None:
        """Takes the store over before writing to it. From then on, processes of an earlier release stop."""
        await self.script(_CLAIM_FORMAT, [FORMAT_KEY, UPGRADING_KEY])

    async def aclose(self) -> None:
        await self.redis.aclose(close_connection_pool=True)


def receipt() -> str:
    """A new key for `ONCE`."""
    return f"pp:receipt:{uuid4().hex}"
