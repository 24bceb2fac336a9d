"""Requests over one kept pool of connections, with GitHub's failures sorted into ours."""

import asyncio
import math
import re
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache, partial
from json import dumps
from ssl import SSLContext
from typing import Any, NoReturn
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx
from githubkit import GitHub
from githubkit.exception import RateLimitExceeded, RequestError, RequestFailed
from githubkit.throttling import BaseThrottler

from app.github.errors import (
    Denied,
    GitHubError,
    Missing,
    PostingTooFast,
    RateLimited,
    Rejected,
    Unauthorized,
    UnknownVersion,
    Unreachable,
    WriteTooLate,
)

API_VERSION = "2026-03-10"
FIRST_API_VERSION = "2022-11-28"  # all that an older Enterprise Server knows; the fields in use are the same
CONNECTIONS = 64
SECONDARY_LIMIT_WAIT = 60
RETRY_PAUSE = 0.2
DOWNLOAD_SECONDS = 30
ABOUT_THE_VERSION = re.compile(r"api[ -]version", re.I)
TOO_FAST = re.compile(r'"code":\s*"abuse"|was submitted too quickly')


@cache
def _ssl_context() -> SSLContext:
    """Loads the trusted certificates, once: it takes 20 ms."""
    return httpx.create_ssl_context()


class _NotifyingBody(httpx.AsyncByteStream):
    """A reply's body that calls `on_close` once it has been read or given up."""

    def __init__(self, body: httpx.AsyncByteStream, on_close: Callable[[], None]) -> None:
        self._body = body
        self._on_close = on_close

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._body.__aiter__()

    async def aclose(self) -> None:
        try:
            await self._body.aclose()
        finally:
            self._on_close()


class _SharedPool(httpx.AsyncBaseTransport):
    """Keeps connections open from one request to the next.

    githubkit opens and closes a client for each request that is not inside its `async with`, which the tasks of a
    worker cannot share. Closing this transport does nothing, so the connections outlive those clients.

    In httpx's own pool, each request takes time by the square of the open connections. So each connection has a
    transport to itself, and a request takes the one that was freed last. `_Throttler` caps how many are in use.
    """

    def __init__(self, base_url: str) -> None:
        self._proxy = _proxy_for(base_url)
        self._connections: list[httpx.AsyncHTTPTransport] = []
        self._free = [self._new_connection()]

    def _new_connection(self) -> httpx.AsyncHTTPTransport:
        limits = httpx.Limits(max_connections=None, keepalive_expiry=30)  # a download's redirect needs a second
        connection = httpx.AsyncHTTPTransport(verify=_ssl_context(), limits=limits, proxy=self._proxy)
        self._connections.append(connection)
        return connection

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        connection = self._free.pop() if self._free else self._new_connection()
        release = partial(self._free.append, connection)
        try:
            response = await connection.handle_async_request(request)
        except BaseException:
            release()
            raise
        assert isinstance(response.stream, httpx.AsyncByteStream)
        response.stream = _NotifyingBody(response.stream, release)
        return response

    async def close_connections(self) -> None:
        for connection in self._connections:
            await connection.aclose()


class _Throttler(BaseThrottler):
    """Holds a request back while every connection is busy. githubkit's own costs each request a turn of the loop."""

    def __init__(self) -> None:
        self._free_connections = asyncio.Semaphore(CONNECTIONS)

    def acquire(self, request: httpx.Request) -> NoReturn:
        raise TypeError("A blocking request would stall the event loop.")

    @asynccontextmanager
    async def async_acquire(self, request: httpx.Request) -> AsyncGenerator[None, None]:
        async with self._free_connections:
            yield


def _proxy_for(url: str) -> str | None:
    """The proxy that the environment names for this address. httpx does not look when it is given a transport."""
    target = urlsplit(url)
    proxies = getproxies()
    proxy = proxies.get(target.scheme) or proxies.get("all")
    # httpx also takes these spellings in NO_PROXY, which urllib does not.
    exempt = {each.strip() for each in proxies.get("no", "").split(",")}
    spellings = {"*", f"{target.scheme}://{target.hostname}", f"{target.scheme}://{target.netloc}"}
    if not proxy or proxy_bypass(target.netloc) or exempt & spellings:
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


@dataclass(frozen=True)
class _ExpiringBody:
    """A request body that fails if it is sent too late, so that a stalled worker cannot overwrite newer work."""

    data: bytes
    good_until: float

    async def __aiter__(self) -> AsyncIterator[bytes]:
        if time.monotonic() > self.good_until:
            raise httpx.WriteTimeout("The write was decided on too long ago.")
        yield self.data


class Transport:
    """Sends requests to one GitHub. A write that has not left `write_within` seconds after `decided_at` is dropped."""

    def __init__(self, base_url: str, write_within: float = math.inf) -> None:
        self.base_url = base_url
        self.write_within = write_within
        self._pool = _SharedPool(base_url)
        self._version = API_VERSION
        self.client = GitHub(
            base_url=base_url,
            timeout=20,
            async_transport=self._pool,
            throttler=_Throttler(),
            http_cache=False,  # it would hold private text
            auto_retry=False,  # it would post a comment again after a 502
        )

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
        """Sends a request, and raises a GitHubError if it fails. A read that gets no answer is tried once more."""
        # A whole address saves httpx from parsing it twice.
        url = self.base_url.rstrip("/") + path if path.startswith("/") else path
        headers = self._headers(token)
        body = None
        if json is not None:
            if time.monotonic() > decided_at + self.write_within:
                raise WriteTooLate("The write was decided on too long ago.")
            body = _ExpiringBody(dumps(json).encode(), decided_at + self.write_within)
            headers["Content-Type"] = "application/json"
            headers["Content-Length"] = str(len(body.data))
        try:
            return await self._send_once(method, url, params, headers, body)
        except UnknownVersion:
            self._version = FIRST_API_VERSION
        except Unreachable:
            if method != "GET":
                raise
            await asyncio.sleep(RETRY_PAUSE)
        return await self._send_once(method, url, params, headers | self._headers(token), body)

    def _headers(self, token: str | None) -> dict[str, str]:
        headers = {"X-GitHub-Api-Version": self._version}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        return headers

    async def _send_once(
        self, method: str, url: str, params: dict[str, Any] | None, headers: dict[str, str], body: _ExpiringBody | None
    ) -> httpx.Response:
        content: Any = body  # githubkit passes a stream on to httpx, though its types name only bytes
        try:
            response = await self.client.arequest(method, url, params=params, content=content, headers=headers)
        except RequestError as failure:
            raise _classify(failure) from None
        return response.raw_response

    async def download_end(self, path: str, token: str, most_bytes: int) -> bytes | None:
        """The end of a download of any size, or None if it fails. A redirect to another host gets no token."""
        client = httpx.AsyncClient(transport=self._pool, follow_redirects=True, timeout=DOWNLOAD_SECONDS)
        download = client.stream("GET", self.base_url + path, headers=self._headers(token))
        end = bytearray()
        try:
            async with asyncio.timeout(DOWNLOAD_SECONDS), client, download as response:
                async for chunk in response.raise_for_status().aiter_bytes():
                    end += chunk
                    del end[:-most_bytes]
        except (httpx.HTTPError, TimeoutError):
            return None
        return bytes(end)

    async def aclose(self) -> None:
        await self._pool.close_connections()


def _classify(failure: RequestError[Any]) -> GitHubError:
    if isinstance(failure, RateLimitExceeded):
        return RateLimited(max(1, failure.retry_after.total_seconds()))
    if not isinstance(failure, RequestFailed):
        return Unreachable(f"GitHub did not answer ({type(failure.exc).__name__}).")
    status = failure.response.status_code
    text = failure.response.text[:300]
    if status == 429 or (status == 403 and "rate limit" in text.lower()):
        return RateLimited(SECONDARY_LIMIT_WAIT)
    if status == 422 and TOO_FAST.search(failure.response.text):
        return PostingTooFast(SECONDARY_LIMIT_WAIT)
    if status == 400 and ABOUT_THE_VERSION.search(text):
        return UnknownVersion(f"GitHub answered 400: {text}")
    if status == 410 and ABOUT_THE_VERSION.search(text):
        return Rejected("GitHub has retired the version of its API that this release uses. Upgrade Plan Panel.")
    if status >= 500:
        return Unreachable(f"GitHub answered {status}.")
    kinds: dict[int, type[GitHubError]] = {401: Unauthorized, 403: Denied, 404: Missing, 410: Missing, 451: Missing}
    return kinds.get(status, Rejected)(f"GitHub answered {status}: {text}")
