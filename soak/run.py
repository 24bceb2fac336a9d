"""Plays the stories over two web processes and three workers, lets the faults die down, and audits what is left."""

import asyncio
import re
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from starlette.responses import Response

import handlers.events
from app.sandbox.github import RequestRecord
from soak import audit, texts
from soak.chaos import Chaos
from soak.panel import Panel
from soak.stories import Story
from tests.support.processes import Cluster, Process, drained, running_cluster

LEASE = 4
OWNERS, REPOSITORIES, AT_ONCE = 4, 40, 50
PULLS_PER_BLOW = 15
LONGEST_STANDSTILL = 150  # seconds in which no story ends, after which the soak gives up
MEMORY_SAMPLES = 10
FLAT_MEGABYTES = 16  # the most that a process may grow in the second half
SETTINGS = {
    "PLAN_PANEL_LEASE_SECONDS": str(LEASE),
    "PLAN_PANEL_DRAIN_SECONDS": "1",
    "PLAN_PANEL_RETRY_SECONDS": "1",
    "PLAN_PANEL_ALLOWED_OWNERS": "*",
    "PLAN_PANEL_WRITES_PER_MINUTE": "100000",  # at GitHub's own pace this would take hours
}


async def soak(pulls: int, seed: int, folder: Path, *, quick: bool = False) -> dict[str, Any]:
    """A `quick` soak forks its processes and hurries its people, so its figures for memory and time mean nothing."""
    async with running_cluster(folder) as cluster:
        cluster.variables = SETTINGS | {"HOME": str(Path.home())}  # where the scanner keeps its compiled rules
        cluster.forked = quick
        run = Soak(cluster, pulls, seed, quick=quick)
        with suppress(TimeoutError):
            async with asyncio.timeout(LONGEST_STANDSTILL) as deadline:
                await run.play(deadline)
        return await run.figures()


class Soak:
    def __init__(self, cluster: Cluster, pulls: int, seed: int, *, quick: bool) -> None:
        self._cluster, self._github, self._seed = cluster, cluster.stack.github, seed
        self._github.permissions["contents"] = "write"  # for /panel apply
        names = [f"team{n % OWNERS}/project{n}" for n in range(min(pulls, REPOSITORIES))]
        self._repos = [self._github.repo(name, texts.code_base(name)) for name in names]
        homes = [self._repos[n % REPOSITORIES] for n in range(pulls)]
        self._stories = [Story(n, repo, seed, quick=quick) for n, repo in enumerate(homes)]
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
            repo = self._github.repo_names["/".join(request.path.split("/")[2:4])]
            run = repo.check_log[-1]
            if run.conclusion in ("success", "neutral"):
                stories = [story for story in self._stories if story.repo is repo]
                self._green_too_soon += audit.green_too_soon(stories, run, self._panel.ruled_on)
        return self._chaos.github_failure(request, phase)

    async def play(self, deadline: asyncio.Timeout) -> None:
        self._spared["web"], web, self._spared["worker"], *workers = await self._cluster.start(webs=2, workers=3)
        places, blows, pulls = asyncio.Semaphore(AT_ONCE), asyncio.Queue[bool](), len(self._stories)
        pulls_per_blow = max(min(PULLS_PER_BLOW, pulls // 2), 1)

        async def play_one(story: Story) -> None:
            await story.play(lambda step: self._chaos.act(step, tasks))
            places.release()
            if not deadline.expired():
                deadline.reschedule(asyncio.get_running_loop().time() + LONGEST_STANDSTILL)

        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._chaos.strike(blows, web, workers))
            for number, story in enumerate(self._stories, 1):
                await places.acquire()
                tasks.create_task(play_one(story))
                await asyncio.sleep(0.05)
                if number % pulls_per_blow == 0 and blows.empty():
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

    async def figures(self) -> dict[str, Any]:
        stories, deliveries = self._stories, self._github.deliveries
        growth = {name: samples[-1] - samples[len(samples) // 2] for name, samples in self._memory.items() if samples}
        breaches = {
            "lost_requests": audit.lost_requests(stories),
            "remarks_not_answered_once": audit.not_answered_once(stories),
            "duplicate_comments": audit.duplicate_comments(stories),
            "duplicate_commits": audit.duplicate_commits(stories),
            "searches_in_vain": self._panel.searches_in_vain,
            "saved_answers_bought_twice": self._panel.bought_twice,
            "checks_in_progress": audit.checks_in_progress(self._repos),
            "work_left_over": await audit.work_left_over(stories, self._cluster.stack.store),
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
            "folders": sum(story.is_folder for story in stories),
            "done": dict(sorted(sum((story.done for story in stories), Counter[str]()).items())),
            "searches": self._panel.searches,
            "fetches": sum(bool(each.objects_sent) for each in self._github.git_requests),
            "deliveries": len(deliveries),
            "deliveries_failed": sum(not each.ok for each in deliveries),
            "github_requests": len(self._github.requests),
            "model_answers": self._panel.answers,
            "faults": dict(sorted(self._chaos.counts.items())),
            "memory_mb": self._memory,
            "breaches": breaches,
        }
