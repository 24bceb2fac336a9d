"""How requests reach GitHub: over kept connections, and through the proxy that the environment names."""

import asyncio
from contextlib import suppress

import httpx
import pytest

from app.github.transport import CONNECTIONS, Transport


class Listener:
    """Answers every request with an empty object, and notes each connection's request lines."""

    def __init__(self):
        self.address = ""
        self.connections = []

    async def answer(self, reader, writer):
        lines = []
        self.connections.append(lines)
        with suppress(asyncio.IncompleteReadError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                lines.append(head.decode().splitlines()[0])
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}")
        writer.close()


@pytest.fixture
async def listener(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    listener = Listener()
    async with await asyncio.start_server(listener.answer, "127.0.0.1", 0) as server:
        listener.address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        yield listener


async def test_tasks_share_one_connection(listener):
    transport = Transport(f"http://{listener.address}/api/v3")
    for _ in range(3):
        await asyncio.create_task(transport.send("GET", "/app", None))
    await transport.aclose()
    assert listener.connections == [["GET /api/v3/app HTTP/1.1"] * 3]


async def test_a_burst_opens_no_more_connections_than_the_limit(listener):
    transport = Transport(f"http://{listener.address}")
    await asyncio.gather(*(transport.send("GET", "/app", None) for _ in range(2 * CONNECTIONS)))
    await transport.aclose()
    assert len(listener.connections) <= CONNECTIONS
    assert sum(map(len, listener.connections)) == 2 * CONNECTIONS


@pytest.mark.parametrize(
    ("variables", "proxied"),
    [
        ({"http_proxy": "http://{}"}, True),
        ({"HTTP_PROXY": "{}"}, True),
        ({"ALL_PROXY": "http://{}"}, True),
        ({"HTTPS_PROXY": "http://{}"}, False),
        ({"HTTP_PROXY": "http://{}", "NO_PROXY": "localhost, 127.0.0.1"}, False),
        ({"HTTP_PROXY": "http://{}", "NO_PROXY": "{}"}, False),
        ({"HTTP_PROXY": "http://{}", "NO_PROXY": "http://127.0.0.1"}, False),
        ({"HTTP_PROXY": "http://{}", "NO_PROXY": "*"}, False),
        ({"HTTP_PROXY": "http://{}", "NO_PROXY": "localhost,*"}, False),
    ],
)
async def test_the_environment_chooses_the_proxy(listener, monkeypatch, variables, proxied):
    for name, value in variables.items():
        monkeypatch.setenv(name, value.format(listener.address))
    transport = Transport(f"http://{listener.address}")
    await transport.send("GET", "/app", None)
    await transport.aclose()
    # A proxy is given the whole address, and a server only the path.
    target = f"http://{listener.address}/app" if proxied else "/app"
    assert listener.connections == [[f"GET {target} HTTP/1.1"]]


async def test_a_failed_request_leaves_its_place_to_the_next(listener):
    transport = Transport(f"http://{listener.address}")
    await transport.send("GET", "/app", None)
    with pytest.raises(httpx.UnsupportedProtocol):
        await transport._pool.handle_async_request(httpx.Request("GET", "ftp://127.0.0.1/"))
    await transport.send("GET", "/app", None)
    await transport.aclose()
    assert len(listener.connections) == 1
