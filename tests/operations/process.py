"""plan-panel as a process of its own."""

import asyncio
import os
import re
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import httpx
import psutil

from tests.support.stack import QUICK_TIMINGS, until

ROOT = Path(__file__).parents[2]


class Process:
    def __init__(self, process):
        self.process, self.output = process, ""
        self._reading = asyncio.create_task(self._read())

    async def _read(self):
        async for line in self.process.stderr:
            self.output += line.decode()

    async def says(self, pattern):
        return await until(lambda: re.search(pattern, self.output))

    async def url(self):
        return (await self.says(r"Listening on (\S+)\n"))[1]

    async def setup_link(self):
        return (await self.says(r"(http\S+/setup\S+)\n"))[1]

    async def ready(self):
        async with httpx.AsyncClient(base_url=await self.url()) as client, asyncio.timeout(30):
            while (await client.get("/readyz")).status_code != 200:
                await asyncio.sleep(0.05)

    @property
    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    async def ended(self):
        await self._reading
        return await self.process.wait()

    async def stop(self):
        with suppress(ProcessLookupError):
            self.process.terminate()
        return await self.ended()


@asynccontextmanager
async def started(*args, env=None, python=(), program=None, cwd=ROOT):
    environment = os.environ | QUICK_TIMINGS | (env or {})
    command = [program, *args] if program else [sys.executable, *python, "-m", "plan_panel", *args]
    process = Process(
        await asyncio.create_subprocess_exec(*command, cwd=cwd, env=environment, stderr=asyncio.subprocess.PIPE)
    )
    try:
        yield process
    finally:
        await process.stop()
