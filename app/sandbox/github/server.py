"""Serves the stand-in's API on loopback, and sends its webhooks."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Self

from app.sandbox.github.api.gateway import Gateway
from app.sandbox.github.site import Site
from app.sandbox.server import serving


class GitHub(Site):
    @classmethod
    @asynccontextmanager
    async def running(cls, port: int = 0) -> AsyncIterator[Self]:
        github = cls()
        async with serving(Gateway(github), port) as url:
            github.url = github.web_url = url
            sender = asyncio.create_task(github._send_forever())
            try:
                yield github
            finally:
                sender.cancel()
                await asyncio.wait([sender])
