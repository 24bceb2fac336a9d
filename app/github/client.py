"""Requests about one repository."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel

from app.github.errors import Denied, GitHubError, Missing, PostingTooFast, Rejected, Unauthorized
from app.github.object_cache import ObjectCache
from app.github.quota import HourlyQuota
from app.github.tokens import Token
from app.github.transport import SECONDARY_LIMIT_WAIT, TOO_FAST, Transport

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)
Fetch = Callable[[str, dict[str, Any] | None], Awaitable[httpx.Response]]
REQUESTS_AT_ONCE = 32  # for one installation in one process; GitHub allows 100 from all workers together
NEW_TOKEN_REFUSALS = (Denied, Missing)  # from any one of GitHub's servers, even after another has taken the token


async def pages(fetch: Fetch, path: str, params: dict[str, Any]) -> AsyncIterator[Any]:
    query = {"per_page": 100, **params}
    while True:
        response = await fetch(path, query)
        yield response.json()
        if "next" not in response.links:
            return
        # Only the query is taken from the link, so that a token goes to no host but the configured one.
        query = {**query, **httpx.URL(response.links["next"]["url"]).params}


def clock_of(headers: httpx.Headers) -> datetime:
    date = headers.get("date")
    return parsedate_to_datetime(date) if date else datetime.now(UTC).replace(microsecond=0)


def _graphql_failure(error: dict[str, Any], quota: HourlyQuota | None) -> GitHubError:
    message = error.get("message", "")
    if error.get("type") in ("RATE_LIMIT", "RATE_LIMITED"):
        # GraphQL has a quota of its own, and only writes use it, so reads and checks can go on.
        return PostingTooFast(quota.seconds_to_reset if quota and not quota.remaining else SECONDARY_LIMIT_WAIT)
    if TOO_FAST.search(message):
        return PostingTooFast(SECONDARY_LIMIT_WAIT)
    return Denied(message) if error.get("type") == "FORBIDDEN" else Rejected(message)


class RepoClient:
    """Calls GitHub's API with paths relative to one repository. `credentials(True)` must give a fresh token."""

    def __init__(
        self,
        transport: Transport,
        name: str,
        credentials: Callable[[bool], Awaitable[Token]],
        cache: ObjectCache,
        cache_scope: Hashable = None,
        slots: asyncio.Semaphore | None = None,
    ) -> None:
        self._transport = transport
        self._cache = cache
        self._scope = cache_scope
        self.api_url = transport.base_url
        self.credentials = credentials
        self.name = name
        self._slots = slots or asyncio.Semaphore(REQUESTS_AT_ONCE)
        self._last_headers = httpx.Headers()

    @property
    def clock(self) -> datetime:
        """GitHub's time at its last reply: the only clock that comment times can be compared with."""
        return clock_of(self._last_headers)

    @property
    def quota(self) -> HourlyQuota | None:
        """As of the last reply."""
        return HourlyQuota.of(self._last_headers)

    async def _send(
        self,
        method: str,
        url: str,
        params: dict[str, Any] | None,
        json: object,
        waits_out: tuple[type[GitHubError], ...] = NEW_TOKEN_REFUSALS,
    ) -> httpx.Response:
        decided_at = time.monotonic()

        async def send(token: Token) -> httpx.Response:
            async with self._slots:
                return await self._transport.send(
                    method, url, token.value, params=params, json=json, decided_at=decided_at
                )

        token = await self.credentials(False)
        try:
            response = await token.retry_while_new(partial(send, token), waits_out)
        except Denied as refusal:
            # The token may have expired, or be older than a newly granted permission.
            fresh = await self.credentials(True)
            if not isinstance(refusal, Unauthorized) and fresh.permissions == token.permissions:
                fresh.new_until = 0  # the refusal is real, and must not be waited out with one token after another
            response = await fresh.retry_while_new(partial(send, fresh), waits_out)
        self._last_headers = response.headers
        return response

    async def _fetch(self, path: str, params: dict[str, Any] | None) -> httpx.Response:
        return await self._send("GET", f"/repos/{self.name}{path}", params, None)

    async def get(self, path: str, **params: object) -> Any:
        return (await self._fetch(path, params)).json()

    async def get_from_root(self, path: str) -> Any:
        """Reads outside the repository, where a 404 is an answer and is not waited out."""
        return (await self._send("GET", path, None, None, waits_out=(Denied,))).json()

    def beside(self, name: str) -> "RepoClient":
        """A client for another repository, with the same credentials."""
        return RepoClient(self._transport, name, self.credentials, self._cache, name, self._slots)

    async def get_or_none(self, path: str) -> Any:
        """For a shortcut that may lead nowhere. None proves nothing, since a new token's 404 is not waited out."""
        try:
            return (await self._send("GET", f"/repos/{self.name}{path}", None, None, waits_out=(Denied,))).json()
        except (Missing, Rejected):
            return None

    async def download_end(self, path: str, most_bytes: int) -> bytes | None:
        token = await self.credentials(False)
        return await self._transport.download_end(f"/repos/{self.name}{path}", token.value, most_bytes)

    async def all(self, shape: type[M], path: str, within: str | None = None, **params: object) -> list[M]:
        found = pages(self._fetch, path, params)
        return [shape.model_validate(each) async for page in found for each in (page[within] if within else page)]

    async def write(self, method: str, path: str, body: dict[str, Any]) -> Any:
        return (await self._send(method, f"/repos/{self.name}{path}", None, body)).json()

    async def graphql(self, query: str, **variables: object) -> Any:
        url = f"{self._transport.base_url.removesuffix('/v3')}/graphql"
        response = await self._send("POST", url, None, {"query": query, "variables": variables})
        reply = response.json()
        if errors := reply.get("errors"):
            raise _graphql_failure(errors[0], HourlyQuota.of(response.headers))
        return reply["data"]

    async def cached(self, key: Hashable, load: Callable[[], Awaitable[T]], size: Callable[[T], int]) -> T:
        return await self._cache.get((self._scope, key), load, size)
