"""The real service (web, worker, Redis) between the two stand-ins, and a way to wait until it is idle."""

import asyncio
import os
import time
from contextlib import AsyncExitStack, asynccontextmanager
from unittest.mock import patch

from app.llm import ModelSettings
from app.sandbox.github import GitHub, SandboxIssue
from app.sandbox.server import serving
from app.settings import Settings
from app.store.backup import record_lines
from app.store.connection import Connection
from app.store.queue import QUICK, SLOW
from app.store.store import Store
from app.web.app import create_app
from app.worker.main import work
from tests.support.providers import ProviderServer
from tests.support.script import Script

QUICK_TIMINGS = {
    "PLAN_PANEL_SETTLE_SECONDS": "0",
    "PLAN_PANEL_DRAIN_SECONDS": "0",
    "PLAN_PANEL_MODEL_RETRY_SECONDS": "0",
    "PLAN_PANEL_NEW_TOKEN_SECONDS": "0",
}
SOON = 3  # a job that is due later than this is a timer, and nothing to wait for


async def until(condition, timeout=30):
    async with asyncio.timeout(timeout):
        while not (result := condition()):
            await asyncio.sleep(0.01)
    return result


class Stack:
    def __init__(self, github, models, redis_url):
        self.github, self.models, self.redis_url = github, models, redis_url
        self.connection = Connection(redis_url, patient=True)
        self.store = Store(self.connection)
        self.expects_faults = False
        self._running = AsyncExitStack()

    def env(self, providers=("anthropic",), **variables):
        """For a service in this process or in another."""
        keys = self.models.server.env(*providers) if providers else {}
        return self.github.env() | keys | QUICK_TIMINGS | {"REDIS_URL": self.redis_url} | variables

    async def start(self, providers=("anthropic",), webs=1, **variables):
        """Start the service in this process, or restart it with other settings."""
        await self.stop()
        with patch.dict(os.environ, self.env(providers, **variables)):
            settings, model_settings = Settings(), ModelSettings()
        connection = Connection(self.redis_url)
        self._running.push_async_callback(connection.aclose)
        urls = [await self._running.enter_async_context(serving(create_app(settings, connection))) for _ in range(webs)]
        self.github.webhook_urls = [f"{url}/webhook" for url in urls]
        self.url = urls[0]
        stopping = asyncio.Event()
        worker = asyncio.create_task(work(settings, model_settings, self.redis_url, stopping))

        async def stop_worker():
            stopping.set()
            await worker

        self._running.push_async_callback(stop_worker)

    async def stop(self):
        await self._running.aclose()

    async def settle(self, runs=True, timeout=60, hurry=False):
        """Wait until the service has nothing left to do.

        With `runs=False`, wait only for the quick queue: for use while the models are held.
        With `hurry`, a job that was put off, as for a late delivery, runs as soon as the others are done.
        """
        async with asyncio.timeout(timeout):
            while True:
                await self.github.delivered()
                delivered = len(self.github.deliveries)
                busy = await self.store.queue.busy(SOON, [QUICK, SLOW] if runs else [QUICK])
                if not busy and self.github.idle and delivered == len(self.github.deliveries):
                    return
                if hurry and self.github.idle and not await self.store.queue.busy(0):
                    await self._bring_jobs_forward()
                await asyncio.sleep(0.01)

    async def _bring_jobs_forward(self):
        redis = self.connection.redis
        now = int(time.time() * 1000)
        for job in await redis.zrangebyscore(QUICK, now, now + SOON * 1000):
            await redis.zadd(QUICK, {job: now}, xx=True)
        await redis.publish(QUICK, "")

    def repo(self, name="acme/shop", files=None, **options):
        return Watched(self, self.github.repo(name, files, **options))

    async def ledger(self, pr):
        return await self.store.ledgers.find(pr.repo.id, str(pr.number))

    async def everything_stored(self):
        """Every key with its value, and all that is compressed once more as text."""
        redis = self.connection.redis
        parts = [repr((line.key, line.items)) async for line in record_lines(self.connection)]
        readers = {b"string": redis.get, b"hash": redis.hgetall, b"set": redis.smembers}
        for key in await redis.keys():
            if read := readers.get(await redis.type(key)):
                parts.append(repr((key, await read(key))))
        return "\n".join(parts)


class Watched:
    """A repository, issue or pull request whose actions wait for the service to deal with them. `.raw` does not."""

    READS = ("file", "checks", "check_named")

    def __init__(self, stack, raw):
        self.stack, self.raw = stack, raw

    def __getattr__(self, name):
        attribute = getattr(self.raw, name)
        if not callable(attribute) or name in self.READS:
            return attribute

        async def act(*args, **options):
            result = attribute(*args, **options)
            await self.stack.settle(runs=not self.stack.models.holding)
            return Watched(self.stack, result) if isinstance(result, SandboxIssue) else result

        return act

    @property
    def posts(self):
        """Everything that the App has posted, oldest first."""
        everything = [*self.raw.comments_by_id.values(), *getattr(self.raw, "reviews", ())]
        return sorted((post for post in everything if post.author == GitHub.bot), key=lambda post: post.id)

    def marked(self, key):
        return [post for post in self.posts if post.body.startswith(f"<!-- plan-panel:{key}")]

    @property
    def summary(self):
        [comment] = self.marked("summary ")
        return comment

    def thread(self, finding):
        [comment] = self.marked(f"{finding} ")
        return comment

    def board(self, decision):
        """The newest comment for that decision."""
        return self.marked(f"{decision}.")[-1]

    def replies(self, comment):
        return [each.body for each in self.raw.review_comments if each.in_reply_to == comment.id and each in self.posts]

    @property
    def last_word(self):
        return self.posts[-1].body

    @property
    def everything_shown(self):
        checks = [f"{run.title}\n{run.summary}" for run in self.raw.repo.check_log]
        return "\n".join([*(post.body for post in self.posts), *checks])


@asynccontextmanager
async def stand_ins(redis_url):
    """The stand-ins and an empty Redis. The service is not started yet."""
    script = Script()
    async with GitHub.running() as github, ProviderServer.running(script) as script.server:
        stack = Stack(github, script, redis_url)
        await stack.connection.redis.flushall()
        try:
            yield stack
        finally:
            await stack.stop()
            await stack.connection.aclose()
