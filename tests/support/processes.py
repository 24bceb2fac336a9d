"""The service as an operator runs it: separate processes and a Redis of their own, all of which can be killed."""

import asyncio
import os
import re
import signal
import subprocess
import sys
from collections import Counter
from contextlib import asynccontextmanager
from pathlib import Path

from app.sandbox.github import GitHub
from app.store.private import PrivateRedis
from app.store.queue import QUICK, SLOW
from tests.support.forking import Forked
from tests.support.stack import stand_ins, until

ROOT = Path(__file__).parents[2]
LEASE = 3


def _forked(arguments, env, log_file):
    return Forked(arguments, env=env, cwd=ROOT, stdout=log_file, stderr=log_file)


def _started_afresh(arguments, env, log_file):
    command = [sys.executable, "-m", "app", *arguments]
    with log_file.open("ab") as log:
        return subprocess.Popen(command, env=env, cwd=ROOT, stdin=subprocess.PIPE, stdout=log, stderr=log)


class Process:
    def __init__(self, arguments, env, log_file, forked=True):
        self._log_file = log_file
        self._process = (_forked if forked else _started_afresh)(arguments, env, log_file)
        self.pid = self._process.pid

    @property
    def log(self):
        return self._log_file.read_text()

    @property
    def alive(self):
        return self._process.poll() is None

    def signal(self, number):
        self._process.send_signal(number)

    def kill(self):
        self.signal(signal.SIGKILL)
        self._process.wait()
        self._process.stdin.close()

    async def exit_status(self):
        await until(lambda: not self.alive, timeout=60)
        return self._process.poll()

    async def says(self, pattern):
        await until(lambda: not self.alive or re.search(pattern, self.log), timeout=90)
        match = re.search(pattern, self.log)
        assert match, self.log
        return match


class Cluster:
    """`variables` are the settings of the processes that are started from now on."""

    def __init__(self, stack, redis, folder):
        self.stack, self._redis, self._folder = stack, redis, folder
        self.variables = {"PLAN_PANEL_LEASE_SECONDS": str(LEASE)}
        self.forked = True  # quick to start, but then a process's memory is not that of a real one
        self.processes = []

    def launch(self, *arguments, **variables):
        own = {"PATH": os.environ["PATH"], "PLAN_PANEL_DATA_DIR": str(self._folder / "data")}
        env = own | self.stack.env(**self.variables | variables)
        log_file = self._folder / f"{len(self.processes)}-{arguments[0]}.log"
        self.processes.append(Process(arguments, env, log_file, self.forked))
        return self.processes[-1]

    async def worker(self, **variables):
        worker = self.launch("worker", "--supervised", **variables)  # it ends with this process, however that ends
        await worker.says("worker ready")
        return worker

    async def web(self):
        web = self.launch("web", "--port", "0")
        web.url = (await web.says(r"Listening on (\S+)\n"))[1] + "/webhook"
        self.stack.github.webhook_urls.append(web.url)
        return web

    async def start(self, webs=1, workers=1):
        """Returns the web processes, then the workers."""
        return await asyncio.gather(*(self.web() for _ in range(webs)), *(self.worker() for _ in range(workers)))

    def kill_redis(self):
        self._redis.process.kill()
        self._redis.process.wait()

    async def start_redis(self):
        await self._redis.start()

    @property
    def logs(self):
        return "\n".join(process.log for process in self.processes)


@asynccontextmanager
async def running_cluster(folder):
    redis = PrivateRedis(folder)
    await redis.start()
    try:
        async with stand_ins(redis.url) as stack:
            cluster = Cluster(stack, redis, folder)
            try:
                yield cluster
            finally:
                for process in cluster.processes:
                    process.kill()
    finally:
        redis.stop()


async def drained(stack, timeout=90):
    """Unlike `settle`, this also waits for the jobs that are due much later."""
    redis = stack.connection.redis
    async with asyncio.timeout(timeout):
        while True:
            await stack.github.delivered()
            delivered = len(stack.github.deliveries)
            jobs = await redis.zunion([QUICK, SLOW])
            if not jobs and stack.github.idle and delivered == len(stack.github.deliveries):
                return
            await asyncio.sleep(0.05)


def markers(pr):
    """How often the App has posted under each key."""
    posts = [post for post in (*pr.comments, *pr.review_comments, *pr.reviews) if post.author == GitHub.bot]
    return Counter(re.match(r"<!-- plan-panel:(\S+)", post.body)[1] for post in posts)
