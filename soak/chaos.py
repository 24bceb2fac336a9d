"""Everything that goes wrong: to requests, to deliveries and to processes."""

import asyncio
import random
import signal
from collections import Counter
from collections.abc import Callable

from starlette.responses import JSONResponse, Response

from app.sandbox.github import RequestRecord, SandboxDelivery
from app.sandbox.models import Failure
from tests.support.processes import Cluster, Process

ERRORS, RATE_LIMITS, MODEL_ERRORS = 0.015, 0.002, 0.03  # of requests; errors strike both before and after the work
REPEATED, DELAYED = 0.15, 0.3  # of deliveries


class Chaos:
    def __init__(self, cluster: Cluster, seed: int, lease: float) -> None:
        self._cluster, self._github, self._lease = cluster, cluster.stack.github, lease
        self._dice, self._order = random.Random(f"{seed}:requests"), random.Random(f"{seed}:blows")
        self.counts: Counter[str] = Counter()
        self.blows: list[str] = []
        self.raging = True

    def _happens(self, what: str, chance: float) -> bool:
        if happens := self.raging and self._dice.random() < chance:
            self.counts[what] += 1
        return happens

    def github_failure(self, request: RequestRecord, phase: str) -> Response | None:
        if phase == "after":
            lost = request.method != "GET" and self._happens("github_5xx_after_write", ERRORS)
            return Response(status_code=502) if lost else None
        if self._happens("github_rate_limits", RATE_LIMITS):
            return JSONResponse({"message": "You have exceeded a secondary rate limit."}, 403, {"retry-after": "1"})
        return Response(status_code=503) if self._happens("github_5xx", ERRORS) else None

    def model_failure(self) -> Failure | None:
        if self._happens("model_rate_limits", MODEL_ERRORS / 2):
            return Failure(429, retry_after=1)
        return Failure(503) if self._happens("model_5xx", MODEL_ERRORS) else None

    def act(self, step: Callable[[], object], tasks: asyncio.TaskGroup) -> None:
        with self._github.held() as deliveries:
            step()
        for delivery in deliveries:
            for _ in range(1 + self._happens("deliveries_repeated", REPEATED)):
                delay = self._dice.uniform(0, 2) if self._happens("deliveries_delayed", DELAYED) else 0
                tasks.create_task(self._deliver(delivery, delay))

    async def _deliver(self, delivery: SandboxDelivery, delay: float) -> None:
        await asyncio.sleep(delay)
        self._github.post_later(delivery)

    async def strike(self, due: asyncio.Queue[bool], web: Process, workers: list[Process]) -> None:
        """One blow for each True in the queue, until a False. Every kind comes once before any comes again."""
        kinds: list[str] = []
        while await due.get():
            if not kinds:
                kinds = ["worker_terminations", "worker_stalls", "web_kills", "redis_kills", "worker_kills"]
                kinds = kinds if not self.counts["worker_kills"] else self._order.sample([*kinds, "worker_kills"], 6)
            kind, index = kinds.pop(), self._order.randrange(len(workers))
            self.counts[kind] += 1
            self.blows.append(kind)
            if kind == "redis_kills":
                self._cluster.kill_redis()
                await asyncio.sleep(self._order.uniform(0, 1.2 * self._lease))
                await self._cluster.start_redis()
            elif kind == "web_kills":
                web = await self._replace_web(web)
            elif kind == "worker_stalls":
                workers[index].signal(signal.SIGSTOP)
                await asyncio.sleep(1.5 * self._lease)
                workers[index].signal(signal.SIGCONT)
            else:
                workers[index].signal(signal.SIGKILL if kind == "worker_kills" else signal.SIGTERM)
                workers[index] = await self._cluster.worker()

    async def _replace_web(self, web: Process) -> Process:
        web.kill()
        successor = await self._cluster.web()
        self._github.webhook_urls.remove(web.url)
        return successor
