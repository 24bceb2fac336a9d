"""Requests about one repository."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel

from app.github.errors import Denied, RateLimited, Rejected, Unauthorized
from app.github.object_cache import ObjectCache
from app.github.tokens import Token
from app.github.transport import SECONDARY_LIMIT_WAIT, Transport

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)
Fetch = Callable[[str, dict[str, Any] | None], Awaitable[httpx.Response]]


async def pages(fetch: Fetch, path: str, params: dict[str, Any]) -> AsyncIterator[Any]:
    query = {"per_page": 100, **params}
    while True:
        response = await fetch(path, query)
        yield response.json()
        if "next" not in response.links:
            return
        # Only the query is taken from the link, so that a token goes to no host but the configured one.
        query = {**query, **httpx.URL(response.links["next"]["url"]).params}


class RepoClient:
    """Calls GitHub's API with paths relative to one repository. `credentials(True)` must give a fresh token."""

    def __init__(
        self,
        transport: Transport,
        name: str,
        credentials: Callable[[bool], Awaitable[Token]],
        cache: ObjectCache,
        cache_scope: Hashable = None,
    ) -> None:
        self._transport = transport
        self._cache = cache
        self._scope = cache_scope
        self.api_url = transport.base_url
        self.credentials = credentials
        self.name = name
        self._date = ""

    @property
    def clock(self) -> datetime:
        """GitHub's time at its last reply: the only clock that comment times can be compared with."""
        return parsedate_to_datetime(self._date) if self._date else datetime.now(UTC).replace(microsecond=0)

    async def _send(self, method: str, url: str, params: dict[str, Any] | None, json: object) -> httpx.Response:
        send = partial(self._transport.send, method, url, params=params, json=json, decided_at=time.monotonic())

        async def send_with(token: Token) -> httpx.Response:
            # Once a token has been accepted, a 403 is an answer and not worth waiting out.
            worth_retrying = () if token.accepted else (Denied,)
            response = await token.retry_while_new(partial(send, token.value), worth_retrying)
            token.accepted = True
            return response

        token = await self.credentials(False)
        try:
            response = await send_with(token)
        except Denied as refusal:
            # The token may have expired, or be older than a newly granted permission.
            fresh = await self.credentials(True)
            if not isinstance(refusal, Unauthorized):
                fresh.accepted = True  # two tokens agree, so a second 403 is no delay
            response = await send_with(fresh)
        self._date = response.headers.get("date", "")
        return response

    async def _fetch(self, path: str, params: dict[str, Any] | None) -> httpx.Response:
        return await self._send("GET", f"/repos/{self.name}{path}", params, None)

    async def get(self, path: str, **params: object) -> Any:
        return (await self._fetch(path, params)).json()

    async def all(self, shape: type[M], path: str, within: str | None = None, **params: object) -> list[M]:
        found = pages(self._fetch, path, params)
        return [shape.model_validate(each) async for page in found for each in (page[within] if within else page)]

    async def write(self, method: str, path: str, body: dict[str, Any]) -> Any:
        return (await self._send(method, f"/repos/{self.name}{path}", None, body)).json()

    async def graphql(self, query: str, **variables: object) -> Any:
        url = f"{self._transport.base_url.removesuffix('/v3')}/graphql"
        reply = (await self._send("POST", url, None, {"query": query, "variables": variables})).json()
        for error in reply.get("errors") or ():
            if error.get("type") == "RATE_LIMITED":
                raise RateLimited(SECONDARY_LIMIT_WAIT)
            raise (Denied if error.get("type") == "FORBIDDEN" else Rejected)(error.get("message", ""))
        return reply["data"]

    async def cached(self, key: Hashable, load: Callable[[], Awaitable[T]], size: Callable[[T], int]) -> T:
        return await self._cache.get((self._scope, key), load, size)
