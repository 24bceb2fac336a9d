"""The HTTP settings that all the SDKs are given, and what a failed connection means."""

import re
from functools import cache
from ssl import SSLCertVerificationError, SSLContext
from typing import Any

import httpx2

from app.llm.errors import ProviderError, TimedOut
from app.llm.providers.faults import read_unstreamed

CONNECT_SECONDS = 15
IDLE_CONNECTIONS = 100
NOT_A_STREAM = re.compile(r"text/html|application/json")


@cache
def ssl_context() -> SSLContext:
    """Loads the trusted certificates, once for all the SDKs: it takes 20 ms."""
    try:
        return httpx2.create_ssl_context()
    except OSError:
        raise ProviderError("the trusted certificates cannot be read", "certificate") from None


def http_client(silence_seconds: float, idle_connections: int = IDLE_CONNECTIONS) -> httpx2.AsyncClient:
    """A client that gives up only when nothing arrives. It counts bytes, as the SDKs hide a thinking model's pings."""
    timeout = httpx2.Timeout(silence_seconds, connect=CONNECT_SECONDS)

    async def set_timeout(request: httpx2.Request) -> None:
        request.extensions["timeout"] = timeout.as_dict()  # Each SDK puts its own on every request.

    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=idle_connections)  # The slots are the cap.
    hooks: dict[str, list[Any]] = {"request": [set_timeout], "response": [_require_stream]}
    return httpx2.AsyncClient(verify=ssl_context(), limits=limits, event_hooks=hooks)


async def _require_stream(response: httpx2.Response) -> None:
    """Refuses a 200 that holds a web page or one JSON object, which the SDKs would read as a stream that broke off."""
    if not response.is_success or not NOT_A_STREAM.search(response.headers.get("content-type", "")):
        return
    body = (await response.aread()).lstrip()
    if body.startswith((b"{", b"<")):  # Some servers only label their streams wrongly.
        raise read_unstreamed(response.headers, body)


def connection_error(error: BaseException) -> ProviderError:
    """Why a call got no reply, or only part of one. The SDKs wrap the cause in errors of their own."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ProviderError):
            return cause
        if isinstance(cause, SSLCertVerificationError):
            return ProviderError(cause.verify_message.partition(",")[0].rstrip("."), "certificate")
        if isinstance(cause, httpx2.ReadTimeout | httpx2.WriteTimeout):
            return TimedOut("nothing arrived for as long as PLAN_PANEL_MODEL_TIMEOUT allows")
        cause = cause.__cause__ or cause.__context__
    return ProviderError.dropped()
