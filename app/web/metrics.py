"""GET /metrics, for Prometheus. No label names a repository or a person."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.requests import Request
from starlette.responses import Response

from app.store.connection import Connection, Unavailable
from app.store.counters import Counters
from app.store.queue import QUICK, SLOW, Queue

PREFIX = "plan_panel_"
TOTALS = {
    "runs": "Finished runs, by kind and by verdict or other result.",
    "run_seconds": "Time spent in runs.",
    "model_calls": "Model calls, by stage and outcome.",
    "model_seconds": "Time spent in model calls, by stage.",
    "tokens": "Tokens sent to and received from each model.",
    "cost_usd": "US dollars spent on each model, at list prices.",
    "errors": "Jobs that met a fault, a refusal or an outage.",
}


@dataclass(frozen=True)
class _Collected:
    metrics: list[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.metrics


class Metrics:
    def __init__(self, connection: Connection, answered: Mapping[int, int]) -> None:
        self._queue = Queue(connection)
        self._counters = Counters(connection)
        self._answered = answered

    async def serve(self, _: Request) -> Response:
        try:
            stored = [*await self._queues(), *await self._totals()]
        except Unavailable:
            stored = []
        redis = GaugeMetricFamily(f"{PREFIX}redis_up", "Whether Redis answers.", bool(stored))
        body = generate_latest(_Collected([redis, self._deliveries(), *stored]))
        return Response(body, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    def _deliveries(self) -> Metric:
        family = CounterMetricFamily(f"{PREFIX}deliveries", "Webhooks answered by this process.", labels=["status"])
        for status, count in sorted(self._answered.items()):
            family.add_metric([str(status)], count)
        return family

    async def _queues(self) -> list[Metric]:
        jobs = GaugeMetricFamily(f"{PREFIX}queue_jobs", "Jobs that are due and not started.", labels=["queue"])
        age = GaugeMetricFamily(f"{PREFIX}queue_age_seconds", "How long the oldest has waited.", labels=["queue"])
        for name, queue in (("quick", QUICK), ("slow", SLOW)):
            count, seconds = await self._queue.backlog(queue)
            jobs.add_metric([name], count)
            age.add_metric([name], seconds)
        alive = await self._queue.has_worker()
        return [GaugeMetricFamily(f"{PREFIX}worker_up", "Whether any worker is alive.", alive), jobs, age]

    async def _totals(self) -> list[Metric]:
        families: dict[str, Metric] = {}
        for name, labels, amount in await self._counters.totals():
            family = families.setdefault(name, CounterMetricFamily(PREFIX + name, TOTALS.get(name, name)))
            family.add_sample(f"{PREFIX}{name}_total", labels, amount)
        return list(families.values())
