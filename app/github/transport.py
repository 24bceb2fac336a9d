"""Requests over one kept pool of connections, with GitHub's failures sorted into ours."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from json import dumps
from typing import Any

import httpx
from githubkit import GitHub
from githubkit.exception import RateLimitExceeded, RequestError, RequestFailed
from githubkit.throttling import LocalThrottler

from app.github.errors import Denied, GitHubError, Missing, RateLimited, Rejected, Unauthorized, Unreachable

API_VERSION = "2022-11-28"  # the fields we use are the same in later ones, which older Enterprise Servers refuse
CONNECTIONS = 64
SECONDARY_LIMIT_WAIT = 60


class _Client(GitHub[Any]):
    """githubkit keeps its client in a context variable, which the tasks of a worker do not share."""

    def __init__(self, base_url: str) -> None:
        # Its own retry would post a comment again after a 502, and its cache would hold private text.
        super().__init__(
            base_url=base_url, timeout=20, http_cache=False, auto_retry=False, throttler=LocalThrottler(CONNECTIONS)
        )
        limits = httpx.Limits(max_connections=CONNECTIONS, max_keepalive_connections=CONNECTIONS, keepalive_expiry=30)
        self.pool = httpx.AsyncClient(**self._get_client_defaults(), limits=limits)

    @asynccontextmanager
    async def get_async_client(self) -> AsyncIterator[httpx.AsyncClient]:
        yield self.pool


@dataclass(frozen=True)
class _Perishable:
    """A body that looks at the clock as it leaves, so that a worker that stalled cannot write over its successor."""

    data: bytes
    good_until: float

    async def __aiter__(self) -> AsyncIterator[bytes]:
        if time.monotonic() > self.good_until:
            raise httpx.WriteTimeout("The write was decided on too long ago.")
        yield self.data


class Transport:
    """A write that has not left within `shelf_life` seconds of `decided_at` is not sent at all."""

    def __init__(self, base_url: str, shelf_life: float = math.inf) -> None:
        self.base_url, self.shelf_life = base_url, shelf_life
        self.client = _Client(base_url)

    async def send(
        self,
        method: str,
        path: str,
        token: str | None,
        *,
        params: dict[str, Any] | None = None,
        json: object = None,
        decided_at: float = math.inf,
    ) -> httpx.Response:
        headers = {"X-GitHub-Api-Version": API_VERSION} | ({"Authorization": f"Bearer {token}"} if token else {})
        body = None if json is None else _Perishable(dumps(json).encode(), decided_at + self.shelf_life)
        if body:
            headers |= {"Content-Type": "application/json", "Content-Length": str(len(body.data))}
        for tries_left in (1, 0):
            try:
                content: Any = body  # githubkit passes a stream on to httpx, though its types name only bytes
                response = await self.client.arequest(method, path, params=params, content=content, headers=headers)
                return response.raw_response
            except RequestError as failure:
                error = _sorted(failure)
                if not (tries_left and method == "GET" and isinstance(error, Unreachable)):
                    break
                await asyncio.sleep(0.2)
        raise error from None

    async def aclose(self) -> None:
        await self.client.pool.aclose()


def _sorted(failure: RequestError[Any]) -> GitHubError:
    if isinstance(failure, RateLimitExceeded):
        return RateLimited(max(1, failure.retry_after.total_seconds()))
    if not isinstance(failure, RequestFailed):
        return Unreachable(f"GitHub did not answer ({type(failure.exc).__name__}).")
    status, text = failure.response.status_code, failure.response.text[:300]
    if status == 429 or (status == 403 and "rate limit" in text.lower()):
        return RateLimited(SECONDARY_LIMIT_WAIT)
    if status >= 500:
        return Unreachable(f"GitHub answered {status}.")
    kinds: dict[int, type[GitHubError]] = {401: Unauthorized, 403: Denied, 404: Missing, 410: Missing, 451: Missing}
    return kinds.get(status, Rejected)(f"GitHub answered {status}: {text}")
