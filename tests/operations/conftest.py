import os
from unittest.mock import patch

import pytest
from redis import Redis

from tests.support.plans import FLAW, PATH, REFUNDS, WEAK
from tests.support.script import blocker, warning


@pytest.fixture(autouse=True)
def durable_redis(redis_url):
    """Set up as an operator should, since `doctor` checks it. Other tests do not wait for the disk."""
    with Redis.from_url(redis_url) as redis:
        redis.config_set("appendfsync", "always")
        yield
        redis.config_set("appendfsync", "no")


@pytest.fixture
def operator(cli, idle_stack):
    """The command line, with the service's environment."""
    with patch.dict(os.environ, idle_stack.env()):
        yield cli


@pytest.fixture
async def failing(repo, models):
    """A pull request with the architect's blocker F1 and QA's warning F2."""
    models.finds(blocker(FLAW))
    models.finds(warning(WEAK), role="qa")
    return await repo.open_pr({PATH: REFUNDS})
