"""Real processes, a Redis that fsyncs every write, and the stand-ins."""

import asyncio
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from app.store.private import PrivateRedis
from bench.plans import script_a_usual_review
from tests.support.stack import stand_ins

PLAN_PANEL = [sys.executable, "-m", "plan_panel"]
INHERITED = {name: os.environ[name] for name in ("PATH", "HOME", "LANG") if name in os.environ}  # and no key


@dataclass
class Row:
    measure: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    note: str = ""

    @property
    def met(self):
        if self.at_most is None and self.at_least is None:
            return None
        return self.value <= self.at_most if self.at_least is None else self.value >= self.at_least


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


async def until_healthy(port):
    async with asyncio.timeout(30):
        while True:
            with suppress(OSError, asyncio.IncompleteReadError):
                reader, writer = await asyncio.open_connection("127.0.0.1", port)
                writer.write(b"GET /healthz HTTP/1.1\r\nhost: bench\r\n\r\n")
                await reader.readuntil(b"\r\n")
                return writer.close()
            await asyncio.sleep(0.01)


async def timed(condition):
    """Seconds until it holds."""
    started = time.perf_counter()
    async with asyncio.timeout(240):
        while not condition():
            await asyncio.sleep(0.005)
    return time.perf_counter() - started


class Rig:
    def __init__(self, stack, redis, folder):
        self.stack, self.github, self.models, self.folder = stack, stack.github, stack.models, folder
        self._redis, self._started = redis, []

    def env(self, **variables):
        fixed = {"PLAN_PANEL_DATA_DIR": str(self.folder / "data"), "PLAN_PANEL_ALLOWED_OWNERS": "*"}
        return INHERITED | self.stack.env(**fixed | variables)

    def spawn(self, command, **variables):
        log = (self.folder / f"{len(self._started)}.log").open("w")
        with log:
            self._started.append(psutil.Popen(command, env=self.env(**variables), stdout=log, stderr=log))
        return self._started[-1]

    async def start(self, command="serve", **variables):
        port = free_port()
        self.spawn([*PLAN_PANEL, command, "--port", str(port)], **variables)
        await until_healthy(port)
        self.github.webhook_urls = [f"http://127.0.0.1:{port}/webhook"]
        return port

    async def cli(self, *args, cwd, stdin="", **variables):
        """The seconds that it took, and its exit status."""
        started, quiet = time.perf_counter(), subprocess.DEVNULL
        env = self.env(PLAN_PANEL_DATA_DIR=tempfile.mkdtemp(dir=self.folder), **variables)
        process = await asyncio.create_subprocess_exec(
            *PLAN_PANEL, *args, cwd=cwd, env=env, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet
        )
        await process.communicate(stdin.encode())
        return time.perf_counter() - started, process.returncode

    @property
    def processes(self):
        ours = [each for process in self._started for each in (process, *process.children(recursive=True))]
        return [*ours, psutil.Process(self._redis.process.pid)]

    def cpu_seconds(self):
        return sum(sum(process.cpu_times()[:4]) for process in self.processes)

    def memory_mib(self):
        usage = []
        for process in self.processes:
            with suppress(psutil.NoSuchProcess):  # a git that has just ended
                usage.append(process.memory_full_info())
        return sum(getattr(each, "pss", each.uss) for each in usage) / 2**20

    async def stop(self):
        for process in self._started:
            process.terminate()
        while self._started:
            await asyncio.to_thread(self._started.pop().wait)


@asynccontextmanager
async def rigged():
    with tempfile.TemporaryDirectory() as folder:
        redis = PrivateRedis(Path(folder))
        await redis.start()
        try:
            async with stand_ins(redis.url) as stack:
                script_a_usual_review(stack.models)
                rig = Rig(stack, redis, Path(folder))
                try:
                    yield rig
                finally:
                    await rig.stop()
                assert stack.models.server.errors == []
        finally:
            redis.stop()
