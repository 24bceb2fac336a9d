"""Plays the stories over two web processes and three workers, lets the faults die down, and audits what is left."""

import asyncio
import re
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from starlette.responses import Response

import handlers.events
from app.sandbox.github import RequestRecord
from soak import audit
from soak.chaos import Chaos
from soak.panel import Panel
from soak.stories import Story
from tests.support.processes import Cluster, Process, drained, running_cluster

LEASE = 4
OWNERS, REPOSITORIES, AT_ONCE = 4, 40, 50
PULLS_PER_BLOW = 15
MEMORY_SAMPLES = 10
FLAT_MEGABYTES = 16  # the most that a process may grow in the second half
SETTINGS = {
    "PLAN_PANEL_LEASE_SECONDS": str(LEASE),
    "PLAN_PANEL_DRAIN_SECONDS": "1",
    "PLAN_PANEL_RETRY_SECONDS": "1",
    "PLAN_PANEL_ALLOWED_OWNERS": "*",
    "PLAN_PANEL_WRITES_PER_MINUTE": "100000",  # at GitHub's own pace this would take hours
}


async def soak(pulls: int, seed: int, folder: Path) -> dict[str, Any]:
    async with running_cluster(folder) as cluster:
        cluster.variables = SETTINGS
        run = Soak(cluster, pulls, seed)
        with suppress(TimeoutError):
            async with asyncio.timeout(100 + 2 * pulls):
                await run.play()
        return run.figures()


class Soak:
    def __init__(self, cluster: Cluster, pulls: int, seed: int) -> None:
        self._cluster, self._github, self._seed = cluster, cluster.stack.github, seed
        self._repos = [self._github.repo(f"team{n % OWNERS}/project{n}") for n in range(REPOSITORIES)]
        homes = [self._repos[n % REPOSITORIES] for n in range(pulls)]
        self._stories = [Story(n, repo, seed) for n, repo in enumerate(homes)]
        self._chaos = Chaos(cluster, seed, LEASE)
        self._panel = Panel(cluster.stack, self._chaos, [repo.id for repo in homes])
        self._green_too_soon: list[str] = []
        self._spared: dict[str, Process] = {}  # from every blow, so that their memory has the whole run to grow
        self._memory: dict[str, list[float]] = {"web": [], "worker": []}
        self._started, self._came_to_rest = time.monotonic(), False
        self._github.concurrent, self._github.intercept = True, self._on_request
        cluster.stack.models.server.responder, cluster.stack.models.server.latency = self._panel, 0.1

    async def _on_request(self, request: RequestRecord, phase: str) -> Response | None:
        if phase == "after" and request.status in (200, 201) and "/check-runs" in request.path and request.body:
            run = self._github.repo_names["/".join(request.path.split("/")[2:4])].check_log[-1]
            if run.conclusion in ("success", "neutral"):
                self._green_too_soon += audit.green_too_soon(self._stories, run.head_sha, self._panel.reviewed)
        return self._chaos.github_failure(request, phase)

    async def play(self) -> None:
        self._spared["web"], web, self._spared["worker"], *workers = await self._cluster.start(webs=2, workers=3)
        places, blows, pulls = asyncio.Semaphore(AT_ONCE), asyncio.Queue[bool](), len(self._stories)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._chaos.strike(blows, web, workers))
            for number, story in enumerate(self._stories, 1):
                await places.acquire()
                playing = tasks.create_task(story.play(lambda step: self._chaos.act(step, tasks)))
                playing.add_done_callback(lambda _: places.release())
                await asyncio.sleep(0.05)
                if number % PULLS_PER_BLOW == 0 and blows.empty():
                    blows.put_nowait(True)
                if number * MEMORY_SAMPLES % pulls < MEMORY_SAMPLES:
                    self._sample_memory()
                    print(f"{number} of {pulls} pull requests opened", file=sys.stderr)
            blows.put_nowait(False)
        self._chaos.raging = False
        await self._rest()

    async def _rest(self) -> None:
        while not self._came_to_rest:
            await asyncio.sleep(0.5)
            await drained(self._cluster.stack, timeout=None)
            self._came_to_rest = await self._all_delivered()
        await drained(self._cluster.stack, timeout=None)

    async def _all_delivered(self) -> bool:
        deliveries = self._github.deliveries
        acknowledged = {each.guid for each in deliveries if each.ok}
        missed = [
            each for each in deliveries if each.guid not in acknowledged and handlers.events.read(each.event, each.body)
        ]
        return all([await self._cluster.stack.store.queue.accepted(each.guid) for each in missed])

    def _sample_memory(self) -> None:
        for name, process in self._spared.items():
            self._memory[name].append(round(psutil.Process(process.pid).memory_info().rss / 2**20, 1))

    def figures(self) -> dict[str, Any]:
        stories, deliveries = self._stories, self._github.deliveries
        growth = {name: samples[-1] - samples[len(samples) // 2] for name, samples in self._memory.items() if samples}
        breaches = {
            "lost_requests": audit.lost_requests(stories),
            "duplicate_comments": audit.duplicate_comments(stories),
            "saved_answers_bought_twice": self._panel.bought_twice,
            "checks_in_progress": audit.checks_in_progress(self._repos),
            "green_on_unreviewed_text": self._green_too_soon,
            "memory_growing": [name for name, megabytes in growth.items() if megabytes > FLAT_MEGABYTES],
            "spared_processes_dead": [name for name, process in self._spared.items() if not process.alive],
            "internal_errors": re.findall(r".*(?:job failed|gave up|Traceback.*(?:\n .*)*\n).*", self._cluster.logs)
            + self._cluster.stack.models.server.errors,
        }
        return {
            "passed": self._came_to_rest and not any(breaches.values()),
            "came_to_rest": self._came_to_rest,
            "seed": self._seed,
            "seconds": round(time.monotonic() - self._started),
            "pulls": len(stories),
            "pushes": sum(story.pushes for story in stories),
            "commands": sum(story.commands for story in stories),
            "ticks": sum(story.ticks for story in stories),
            "deliveries": len(deliveries),
            "deliveries_failed": sum(not each.ok for each in deliveries),
            "github_requests": len(self._github.requests),
            "model_answers": self._panel.answers,
            "faults": dict(sorted(self._chaos.counts.items())),
            "memory_mb": self._memory,
            "breaches": breaches,
        }
