"""A short soak. `make soak` is the long one."""

import pytest

from soak.run import soak


@pytest.mark.timeout(200)  # the soak stops itself before this
async def test_a_short_soak_keeps_every_promise(tmp_path):
    figures = await soak(pulls=30, seed=1, folder=tmp_path)
    assert {name: found for name, found in figures["breaches"].items() if found} == {}
    assert figures["passed"]
    assert all(figures["faults"].get(fault) for fault in ("worker_kills", "redis_kills", "deliveries_repeated"))
    assert all(figures[done] for done in ("pushes", "commands", "ticks"))
