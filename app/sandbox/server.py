"""Serves an ASGI app on a loopback port inside the running event loop."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from starlette.types import ASGIApp


class _SandboxServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # Signals belong to whoever owns the loop.

    async def main_loop(self) -> None:
        await asyncio.Event().wait()


@asynccontextmanager
async def serving(app: ASGIApp, port: int = 0) -> AsyncIterator[str]:
    """Yields the base URL. The app sets its own Date header, if it wants one."""
    config = uvicorn.Config(
        app, log_config=None, access_log=False, lifespan="off", date_header=False, ws="none", timeout_keep_alive=120
    )
    server = _SandboxServer(config)
    with socket.create_server(("127.0.0.1", port), backlog=2048) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        task = asyncio.create_task(server.serve([listener]))
        while not (server.started or task.done()):
            await asyncio.sleep(0)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            for accepting in server.servers:
                accepting.close()
            for connection in list(server.server_state.connections):
                connection.transport.abort()
            pending = [task, *server.server_state.tasks]
            for running in pending:
                running.cancel()
            await asyncio.gather(*pending, return_exceptions=True)
