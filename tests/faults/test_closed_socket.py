"""A socket that Redis has closed is an outage, also on the event loop that the worker really uses."""

import asyncio

import pytest
import uvloop

from app.store.connection import Connection, Unavailable


async def test_a_write_to_a_closed_socket_is_an_outage(idle_stack):
    async def write_after_closing():
        connection = Connection(idle_stack.env()["REDIS_URL"])
        socket = await connection.redis.connection_pool.get_connection()
        socket._writer.transport.abort()
        await asyncio.sleep(0)
        try:
            await socket.send_command("PING")
        finally:
            await connection.aclose()

    with pytest.raises(Unavailable):
        await asyncio.to_thread(uvloop.run, write_after_closing())
