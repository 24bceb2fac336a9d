"""serve, web and worker as real processes."""

import json
import re
import socket

import httpx
import psutil
import pytest

from tests.operations.process import started
from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.script import blocker
from tests.support.stack import until


def with_private_redis(stack, **options):
    return stack.env(**options) | {"REDIS_URL": ""}


def concluded(pr):
    return next((run.conclusion for run in pr.repo.checks(pr.head_sha)), None)


async def test_serve_reviews_stops_cleanly_and_remembers(idle_stack, cli):
    github, models, env = idle_stack.github, idle_stack.models, with_private_redis(idle_stack)
    models.finds(blocker(FLAW))
    async with started("serve", "--port", "0", env=env) as serve:
        github.webhook_urls = [f"{await serve.url()}/webhook"]
        pr = github.repo().open_pr({PATH: REFUNDS})
        assert await until(lambda: concluded(pr)) == "failure"
        await serve.says(r'"job": "run".*"done"|"done".*"job": "run"')
        children = serve.children
        assert len(children) == 2  # Redis and the worker
        assert await serve.stop() == 0
    assert not any(child.is_running() for child in children)

    logged = [json.loads(line) for line in serve.output.splitlines()[1:]]
    assert {"repository": "acme/shop", "pull": 1}.items() <= next(line for line in logged if "run" in line).items()
    assert github.deliveries[0].guid in {line.get("delivery") for line in logged}
    assert [run["result"] for run in (await cli("runs", "list", "--json")).json["runs"]] == ["FAIL"]

    asked = len(models.requests)
    async with started("serve", "--port", "0", env=env) as serve:
        github.webhook_urls = [f"{await serve.url()}/webhook"]
        pr.push({"src/other.py": "pass\n"})
        assert await until(lambda: concluded(pr)) == "failure"
    assert len(models.requests) == asked


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_the_last_process_to_leave_stops_the_redis_that_a_killed_one_started(idle_stack):
    env = with_private_redis(idle_stack)
    async with started("web", "--port", "0", env=env) as killed:
        await killed.url()
        [redis] = killed.children
        killed.process.kill()
        await killed.ended()

    async with started("web", "--port", "0", env=env) as last:
        await last.url()
        async with started("web", "--port", "0", env=env) as passing:
            await passing.url()
        assert (has_ended(redis), last.children) == (False, [])
    await until(lambda: has_ended(redis))


async def test_serve_runs_with_no_model_and_replaces_a_dead_worker(idle_stack):
    github = idle_stack.github
    async with started("serve", "--port", "0", env=idle_stack.env(providers=())) as serve:
        github.webhook_urls = [f"{await serve.url()}/webhook"]
        assert "No model is set up" in serve.output
        [worker] = await until(lambda: serve.children)
        worker.kill()
        pr = github.repo().open_pr({PATH: REFUNDS})
        assert await until(lambda: concluded(pr)) == "action_required"
        assert "starting another" in serve.output


async def test_the_web_half_loads_no_sdk_and_starts_without_redis(tmp_path):
    env = {"GITHUB_WEBHOOK_SECRET": "s", "REDIS_URL": f"unix://{tmp_path}/absent.sock"}
    async with started("web", "--port", "0", env=env, python=["-X", "importtime"]) as web:
        async with httpx.AsyncClient(base_url=await web.url()) as client:
            assert (await client.get("/healthz")).status_code == 200
            assert (await client.get("/setup")).status_code == 404
            ready = await client.get("/readyz")
            assert (ready.status_code, ready.json()["redis"]) == (503, False)
            assert "plan_panel_redis_up 0.0" in (await client.get("/metrics")).text
        assert await web.stop() == 0
    imported = set(re.findall(r"\| +([\w.]+)\n", web.output))
    assert "fastapi" in imported
    assert imported.isdisjoint({"githubkit", "anthropic", "openai", "google.genai", "genai_prices"})


@pytest.mark.parametrize(
    ("env", "named"),
    [
        ({"GITHUB_APP_ID": "1"}, "Set GITHUB_PRIVATE_KEY and GITHUB_WEBHOOK_SECRET."),
        ({"PLAN_PANEL_LOG_LEVEL": "loud"}, "PLAN_PANEL_LOG_LEVEL: must be one of"),
        ({"PLAN_PANEL_DATA_DIR": __file__}, "PLAN_PANEL_DATA_DIR"),
    ],
)
async def test_a_wrong_setting_is_named(env, named):
    async with started("serve", "--port", "0", env=env) as serve:
        assert await serve.ended() == 2
    assert named in serve.output
    assert "Traceback" not in serve.output


async def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        async with started("web", "--port", str(taken.getsockname()[1])) as web:
            assert await web.ended() == 2
    assert "Cannot listen on 127.0.0.1" in web.output
