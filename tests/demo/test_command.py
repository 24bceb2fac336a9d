import asyncio
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil
import pytest

from app.sandbox.models import Failure
from tests.support.forking import Forked
from tests.support.providers import ProviderServer
from tests.support.script import Script, blocker

PLAN = "# Cache\n\nEntries are kept for ever and never evicted.\n\nZenobia runs the cluster.\n"


@pytest.fixture
def scratch():
    """The demo's TMPDIR. `tmp_path` is too long to hold a socket."""
    with TemporaryDirectory(dir="/tmp") as folder:
        yield Path(folder)


@pytest.fixture
def start(tmp_path, scratch):
    """Starts the demo in a new Python."""
    started = []

    def start(*args, **variables):
        command = [sys.executable, "-m", "plan_panel", "demo", *args]
        env = os.environ | {"TMPDIR": str(scratch)} | variables
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen(command, cwd=tmp_path, env=env, text=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        process.terminate()
        process.communicate()


@pytest.fixture
def demo(tmp_path, scratch):
    async def demo(*args, **variables):
        out, err = tmp_path / "stdout", tmp_path / "stderr"
        env = os.environ | {"TMPDIR": str(scratch)} | variables
        process = Forked(["demo", *args], env=env, cwd=tmp_path, stdout=out, stderr=err)
        status = await asyncio.to_thread(process.wait)
        return status, out.read_text(), err.read_text()

    return demo


@pytest.fixture
async def script():
    script = Script()
    async with ProviderServer.running(script) as script.server:
        yield script


async def test_once_plays_the_story_and_leaves_the_users_own_set_up_alone(demo, scratch, data_dir):
    with socket.create_server(("127.0.0.1", 0)) as theirs:
        theirs.setblocking(False)
        address = f"127.0.0.1:{theirs.getsockname()[1]}"
        status, out, err = await demo(
            "--once",
            REDIS_URL=f"redis://{address}",
            GITHUB_API_URL=f"http://{address}",
            GITHUB_APP_ID="1",
            GITHUB_PRIVATE_KEY_FILE="missing.pem",
            GITHUB_WEBHOOK_SECRET="theirs",
            PLAN_PANEL_MODEL_TOP="anthropic:claude-opus-5-6",
            http_proxy=f"http://{address}",
        )
        with pytest.raises(BlockingIOError):
            theirs.accept()

    assert (status, err) == (0, "")
    beats = [
        "recorded and model-written",
        "What it proposes",
        "src/jobs/cleanup.ts, line 6:\n| DELETE FROM holds",
        "Suggested change",
        "FAIL: 2 blockers",
        "one slow refund is enough",
        "stays out of it",
        "F2 · Fixed",
        "decided by maintainer",
        "F1 · Fixed",
        "merge is allowed",
    ]
    assert sorted(beats, key=out.index) == beats
    assert not data_dir.exists()
    assert list(scratch.iterdir()) == []


async def test_a_file_without_a_key_is_refused(demo):
    status, out, err = await demo("plan.md")

    assert (status, out) == (2, "")
    assert "recorded only for the sample" in err and "ANTHROPIC_API_KEY" in err


async def test_with_a_key_it_reviews_any_file_and_withholds_what_its_project_does(demo, script, tmp_path):
    (tmp_path / "README.md").write_text(PLAN)
    (tmp_path / ".github").mkdir()
    (tmp_path / ".github/plan-panel.yml").write_text("redact: [Zenobia]")
    script.finds(blocker("Entries are kept for ever"))

    status, out, _ = await demo("README.md", "--once", **script.server.env())

    assert status == 0
    assert "FAIL: 1 blocker" in out and "recorded" not in out
    assert not any("Zenobia" in request.text for request in script.requests)


async def test_with_a_key_the_sample_gets_no_recorded_answer(demo, script):
    script.finds(blocker("so a repeated call is harmless", rewrite="so a repeat within a day is harmless"))
    script.confirms_fixed("F1", "so a repeat within a day is harmless")

    status, out, _ = await demo("--once", **script.server.env())

    assert status == 0
    assert "FAIL: 1 blocker" in out and "F1 · Fixed" in out
    assert "recorded" not in out and "cleanup.ts" not in out


async def test_once_fails_when_the_story_does_not_play_out(demo, script):
    script.answers("architect", Failure(401))

    status, out, err = await demo("--once", **script.server.env())

    assert status == 1
    assert "NOT REVIEWED" in out and "ANTHROPIC_API_KEY" in out
    assert "did not play out" in err


async def test_a_busy_port_is_named(demo):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = str(busy.getsockname()[1])
        status, _, err = await demo("--port", port)

    assert status == 2
    assert err.startswith(f"plan-panel: Cannot listen on port {port}")


def test_stopping_it_stops_its_redis(start, scratch):
    process = start()
    url = next(line for line in process.stdout if line.startswith("Open")).split()[1]
    assert "Refunds API" in httpx.get(url, trust_env=False).text
    next(line for line in process.stdout if "FAIL" in line)
    [redis] = psutil.Process(process.pid).children()

    process.send_signal(signal.SIGTERM)

    assert process.communicate()[1] == ""
    assert process.returncode == 0
    assert not redis.is_running()
    assert list(scratch.iterdir()) == []
