"""The HTTP settings that all the SDKs are given."""

import httpx2

# Models.send times the whole call, and its slots cap the connections.
TIMEOUT = httpx2.Timeout(None, connect=15)
LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=100)


def http_client() -> httpx2.AsyncClient:
    return httpx2.AsyncClient(timeout=TIMEOUT, limits=LIMITS)
