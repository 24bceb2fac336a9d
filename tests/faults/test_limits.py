"""Input at each limit and past it, in a process whose memory and processor time are capped."""

import json
import subprocess
import sys

import pytest

from tests.support.processes import ROOT


def outcomes(kind):
    """For each awkward shape, what became of it at the limit and one byte past it."""
    done = subprocess.run(
        [sys.executable, "-m", "tests.faults.awkward", kind], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(("kind", "limit"), [("plan", "400 KiB"), ("comment", "262,144 bytes")])
def test_text_is_read_at_its_limit_and_refused_by_name_past_it(kind, limit):
    for shape, (at, past) in outcomes(kind).items():
        assert at == "read" and limit in past, shape


def test_config_bombs_are_refused_by_name():
    config = outcomes("config")
    assert "once aliases are expanded" in config["alias bomb"][0]
    assert "nested more than" in config["nested lists"][0] and "nested more than" in config["nested maps"][0]
    assert "10,000 values" in config["many values"][0]
    assert all("64 KiB" in past for _, past in config.values())


def test_the_largest_delivery_is_read_even_if_it_is_all_tiny_values():
    assert {at for at, _ in outcomes("delivery").values()} == {"read"}
