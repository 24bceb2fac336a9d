"""/readyz and /metrics."""

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from app.sandbox.server import serving
from app.settings import Settings
from app.store.queue import Job
from app.web.app import create_app


async def scrape(client):
    text = (await client.get("/metrics")).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    return {(s.name.removeprefix("plan_panel_"), *sorted(s.labels.values())): s.value for s in samples}


async def test_metrics_count_a_review_and_name_no_repository(stack, failing):
    async with httpx.AsyncClient(base_url=stack.url) as client:
        await client.post("/webhook", content="unsigned")
        metrics = await scrape(client)
        assert (await client.get("/readyz")).status_code == 200
    assert metrics["runs_total", "FAIL", "review"] == metrics["model_calls_total", "judge", "ok"] == 1
    assert metrics["deliveries_total", "202"] == metrics["deliveries_total", "401"] == metrics["worker_up",] == 1
    assert {key[0] for key, value in metrics.items() if value} >= {
        "tokens_total",
        "cost_usd_total",
        "run_seconds_total",
    }
    assert "shop" not in repr(metrics)


async def test_with_no_worker_it_is_not_ready_and_the_queue_ages(idle_stack):
    await idle_stack.store.queue.add(Job("refresh", {}, delay=-90))
    app = create_app(Settings(github_webhook_secret="s"), idle_stack.connection)
    async with serving(app) as url, httpx.AsyncClient(base_url=url) as client:
        ready, metrics = await client.get("/readyz"), await scrape(client)
    assert (ready.status_code, ready.json()) == (503, {"set_up": True, "redis": True, "worker": False})
    assert metrics["queue_jobs", "quick"] == 1
    assert metrics["queue_age_seconds", "quick"] >= 90


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"X-Forwarded-For": "10.0.0.5"}, 200),
        ({"X-Forwarded-For": "8.8.4.4"}, 403),
        ({"X-Forwarded-For": "10.0.0.5, 8.8.4.4:5000"}, 403),
        ({"Forwarded": 'for="[2606:4700::1]:443";proto=https'}, 403),
        ({"X-Forwarded-For": "8.8.4.4", "Authorization": "Bearer wrong"}, 403),
        ({"X-Forwarded-For": "8.8.4.4", "Authorization": "Bearer right"}, 200),
    ],
)
async def test_metrics_do_not_leave_through_a_tunnel(idle_stack, headers, status):
    app = create_app(Settings(github_webhook_secret="s", metrics_token="right"), idle_stack.connection)
    async with serving(app) as url, httpx.AsyncClient(base_url=url) as client:
        assert (await client.get("/metrics", headers=headers)).status_code == status
