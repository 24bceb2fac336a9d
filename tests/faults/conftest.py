import pytest

from tests.support.processes import running_cluster


@pytest.fixture
async def cluster(tmp_path):
    async with running_cluster(tmp_path) as cluster:
        yield cluster
    assert "job failed" not in cluster.logs
    assert "Traceback" not in cluster.logs
    assert cluster.stack.models.server.errors == []


@pytest.fixture
async def stack(idle_stack):
    """With a short lease, since the waits after a fault follow from it."""
    await idle_stack.start(PLAN_PANEL_LEASE_SECONDS="2")
    return idle_stack
