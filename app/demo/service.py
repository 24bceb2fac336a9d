"""Runs the real web app and worker against the GitHub stand-in, on a Redis that is thrown away afterwards."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from app.demo.proposal import DemoPlan
from app.demo.replay import RecordedModels, Replay
from app.demo.scene import Scene
from app.llm import Models, ModelSettings
from app.sandbox.github import GitHub
from app.sandbox.models import ModelServer
from app.sandbox.server import serving
from app.settings import Settings
from app.store.connection import Connection
from app.store.private import PrivateRedis
from app.store.queue import Queue
from app.web.app import create_app
from app.worker.main import work

LONGEST_WAIT = 30  # seconds, for a job that is not yet due


@dataclass(frozen=True)
class Demo:
    scene: Scene
    queue: Queue
    worker: asyncio.Task[None]

    async def settled(self) -> None:
        """Waits until the check has a result and the service has nothing left to do."""
        while not await self._idle():
            if self.worker.done():
                self.worker.result()
            await asyncio.sleep(0.05)

    async def _idle(self) -> bool:
        scene = self.scene
        before = scene.revision
        delivered = scene.github.idle
        busy = await self.queue.busy(within=LONGEST_WAIT)
        return delivered and not busy and scene.conclusion is not None and scene.revision == before


@asynccontextmanager
async def running(proposal: DemoPlan, models: ModelSettings | None, pace: float = 0) -> AsyncIterator[Demo]:
    """Starts the demo's services. With no `models`, recorded answers are replayed, each after `pace` seconds."""
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="plan-panel-demo-")))
        redis = PrivateRedis(folder)
        stack.callback(redis.stop)
        await redis.start()
        connection = Connection(redis.url, patient=True)
        stack.push_async_callback(connection.aclose)

        github = await stack.enter_async_context(GitHub.running())
        settings = _settings(github, folder, redis.url)
        web = await stack.enter_async_context(serving(create_app(settings, connection)))
        github.webhook_urls = [f"{web}/webhook"]
        with github.held() as opening:
            scene = Scene(github, proposal, recorded=models is None)
        if models is None:
            server = await stack.enter_async_context(ModelServer.running(Replay(scene)))
            server.latency = pace
            models = _recorded_models(server)

        stop = asyncio.Event()
        queue = Queue(connection)
        models_class = RecordedModels if scene.recorded else Models
        worker = asyncio.create_task(work(settings, models, redis.url, stop, models_class))
        try:
            # A worker blocks the loop while it loads its SDKs, which could time a webhook out.
            while not (worker.done() or await queue.has_worker()):
                await asyncio.sleep(0.05)
            for delivery in opening:
                github.post_later(delivery)
            yield Demo(scene, queue, worker)
        finally:
            stop.set()
            await worker


def _settings(github: GitHub, folder: Path, redis_url: str) -> Settings:
    """The user's settings, with the demo's own App, Redis and data folder."""
    own: dict[str, Any] = {**github.env(), "GITHUB_PRIVATE_KEY_FILE": None, "REDIS_URL": redis_url}
    return Settings(**own, data_dir=folder, settle_seconds=0, drain_seconds=0)


def _recorded_models(server: ModelServer) -> ModelSettings:
    """Each tier has a name of its own, or /stuck would ask for a second model where a key is what is missing."""
    tiers = {f"PLAN_PANEL_MODEL_{tier.upper()}": f"local:recorded-{tier}" for tier in ("small", "standard", "top")}
    own: dict[str, Any] = server.env("local") | tiers
    return ModelSettings(**own)
