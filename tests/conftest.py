import asyncio
import os
from uuid import uuid4

import pytest
import structlog
import uvloop
from hypothesis import HealthCheck, settings
from redis import Redis

from app.store.private import PrivateRedis

# No test may reach a real provider, GitHub or Redis through the developer's own environment.
CLOUDS = ("AWS_", "AZURE_", "CLOUD_ML_")
for name in list(os.environ):
    if name.startswith(
        (*CLOUDS, "ANTHROPIC_", "OPENAI_", "GEMINI_", "GOOGLE_", "GITHUB_", "GH_", "PLAN_PANEL_", "REDIS_")
    ):
        del os.environ[name]
# Nor may a cloud's SDK look for credentials on the network, or in the developer's files.
os.environ.update(AWS_EC2_METADATA_DISABLED="true", NO_GCE_CHECK="true")
os.environ.update(AWS_CONFIG_FILE=os.devnull, AWS_SHARED_CREDENTIALS_FILE=os.devnull)
os.environ.update(GOOGLE_APPLICATION_CREDENTIALS=os.devnull)

# The service's logs go to pytest's log capture, apart from what a command under test prints.
structlog.configure(logger_factory=structlog.stdlib.LoggerFactory())

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_asyncio_loop_factories():
    return {"uvloop": uvloop.new_event_loop}  # what the service runs on


@pytest.fixture(autouse=True)
def data_dir(tmp_path_factory, monkeypatch):
    """A folder that is not made yet. Most tests never need it, and each `tmp_path` costs more than the last."""
    folder = tmp_path_factory.getbasetemp() / f"data-{uuid4().hex}"
    monkeypatch.setenv("PLAN_PANEL_DATA_DIR", str(folder))
    return folder


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    server = PrivateRedis(tmp_path_factory.mktemp("redis"))
    asyncio.run(server.start())
    with Redis.from_url(server.url) as redis:
        redis.config_set("appendfsync", "no")  # no test restarts this one, so none need wait for the disk
    yield server.url
    server.stop()


@pytest.fixture
async def idle_stack(redis_url):
    """Stand-ins and Redis, with the service not yet started."""
    from tests.support.stack import stand_ins

    async with stand_ins(redis_url) as stack:
        yield stack
        faults = [count for count in await stack.store.counters.totals() if count[1] == {"kind": "fault"}]
    assert stack.models.server.errors == []
    assert bool(faults) == stack.expects_faults


@pytest.fixture
async def stack(idle_stack):
    await idle_stack.start()
    return idle_stack


@pytest.fixture
def github(stack):
    return stack.github


@pytest.fixture
def models(stack):
    return stack.models


@pytest.fixture
def repo(stack):
    return stack.repo()


@pytest.fixture
async def cli(tmp_path, monkeypatch):
    """`cli.models` is its script, and `cli.root` the current folder."""
    from tests.support.providers import ProviderServer
    from tests.support.script import Script
    from tests.support.terminal import Terminal

    script, root = Script(), tmp_path / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    async with ProviderServer.running(script) as script.server:
        for name, value in (script.server.env() | {"PLAN_PANEL_MODEL_RETRY_SECONDS": "0"}).items():
            monkeypatch.setenv(name, value)
        yield Terminal(root, script)
    assert script.server.errors == []
