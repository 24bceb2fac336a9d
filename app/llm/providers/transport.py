"""The HTTP settings that all the SDKs are given."""

from functools import cache
from ssl import SSLContext

import httpx2

# Models.send times the whole call, and its slots cap the connections.
TIMEOUT = httpx2.Timeout(None, connect=15)
LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=100)


@cache
def ssl_context() -> SSLContext:
    """Loads the trusted certificates, once for all the SDKs: it takes 20 ms."""
    return httpx2.create_ssl_context()


def http_client() -> httpx2.AsyncClient:
    return httpx2.AsyncClient(verify=ssl_context(), timeout=TIMEOUT, limits=LIMITS)
