"""A cached prefix is readable only once a response to it has started, so one call goes ahead of the rest."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from app.llm.providers.exchange import ProviderRequest, Reply

WARM_SECONDS = 240  # Under the shortest time that a provider keeps an entry.


class Warmup:
    def __init__(self) -> None:
        self._started: dict[int, asyncio.Event] = {}

    @asynccontextmanager
    async def turn(self, request: ProviderRequest, reply: Reply) -> AsyncIterator[None]:
        """Waits until the first call with the same prefix has begun to answer, unless this is that call."""
        if not request.cache:
            yield
            return
        # Only a hash is kept, so no plan stays in memory. A collision would cost one short wait.
        cached = request.system, request.images, request.prefix, request.evidence[: request.cached_evidence]
        key = hash((request.model, request.answer, request.effort, cached))
        if first := self._started.get(key):
            await first.wait()
            yield
            return
        released = asyncio.Event()
        self._started[key] = released
        reply.on_start = released.set
        try:
            yield
        finally:
            released.set()
            if reply.started:
                asyncio.get_running_loop().call_later(WARM_SECONDS, self._started.pop, key)
            else:
                del self._started[key]
