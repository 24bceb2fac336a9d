"""What finished jobs leave behind does not pile up."""

import subprocess
import sys

from tests.support.processes import ROOT

# Fifty jobs at a time, each of which outlives a few collections and ends as a cycle.
JOBS = """
import collections, gc, weakref
from app.cli.memory import settle_collector

class Job:
    def __init__(self):
        self.parts = [[self] for _ in range(500)]

gc.set_threshold(50_000)
settle_collector()
running, uncollected, most = collections.deque(maxlen=50), weakref.WeakSet(), 0
for _ in range(2_000):
    running.append(Job())
    uncollected.add(running[-1])
    most = max(most, len(uncollected))
print(most)
"""


def test_the_cycles_of_finished_jobs_are_soon_freed():
    most_at_once = int(subprocess.check_output([sys.executable, "-c", JOBS], cwd=ROOT))
    assert 50 <= most_at_once < 300
