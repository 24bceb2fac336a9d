"""Real processes, real signals and a real Redis."""

import asyncio
import re
import signal
from itertools import count, product

import pytest
from starlette.responses import Response

from app.migration import FORMAT
from app.store.connection import FORMAT_KEY
from tests.support.plans import FLAW, PATH, REFUNDS, variant
from tests.support.processes import LEASE, drained, markers
from tests.support.script import blocker, role_of
from tests.support.stack import until

pytestmark = pytest.mark.timeout(140)  # on a busy machine, a process can take 20 s to start
ROLES = ["architect", "judge", "qa", "scoper"]
ONE_REVIEW = {"summary": 1, "review.F1": 1, "F1": 1}


def assert_reviewed_once(pr):
    assert markers(pr) == ONE_REVIEW
    assert [run.conclusion for run in pr.repo.checks(pr.head_sha)] == ["failure"]
    assert "FAIL" in pr.comments[0].body


class Traps:
    """Each repository's review stops at a step of its own: a model's role, or a phase of its nth request."""

    def __init__(self, stack):
        self._github, self._steps, self._requests = stack.github, {}, {}
        self.sprung, self.released = set(), asyncio.Event()
        stack.github.intercept = self._on_request
        for role in ROLES:
            stack.models.answers(role, self._on_question)

    def open_pr(self, step):
        repo = self._github.repo(f"acme/shop{len(self._steps)}")
        self._steps[repo.id], self._requests[repo.id] = step, []
        return repo.open_pr({PATH: variant(repo.id)})

    def requests(self, pr):
        return self._requests[pr.repo.id]

    async def _spring(self, repo_id, step):
        if self._steps[repo_id] != step or self.released.is_set():
            return False
        self.sprung.add(step)
        await self.released.wait()
        return True

    async def _on_request(self, request, phase):
        named = re.match(r"/repos/([^/]+/[^/]+)", request.path)
        if named and named[1].endswith("/.github"):
            return None
        [repo_id] = [self._github.repo_names[named[1]].id] if named else (request.body or {}).get("repository_ids", [0])
        if not repo_id:
            return None
        seen = self._requests[repo_id]
        seen += [request] if phase == "before" else []
        nth = next(index for index, each in enumerate(seen) if each is request)
        return Response(status_code=502) if await self._spring(repo_id, (nth, phase)) else None

    async def _on_question(self, request):
        await self._spring(int(re.search(r"proposal number (\d+)", request.text)[1]), role_of(request))


async def test_d2_a_worker_killed_at_every_step_loses_and_repeats_nothing(cluster):
    stack, models = cluster.stack, cluster.stack.models
    cluster.variables["PLAN_PANEL_INSTALLATION_RUNS"] = "100"
    models.finds(blocker(FLAW))
    traps = Traps(stack)
    _, worker = await cluster.start()
    rehearsal = traps.open_pr(None)
    await drained(stack)
    steps = [*product(range(len(traps.requests(rehearsal))), ("before", "after")), *ROLES]
    assert len(steps) > 24

    prs = [traps.open_pr(step) for step in steps]
    # A run that overtakes its own announcement makes fewer requests, and ends without meeting the last traps.
    await until(
        lambda: all(s in traps.sprung or markers(pr) == ONE_REVIEW for s, pr in zip(steps, prs, strict=True)), 90
    )
    worker.kill()
    traps.released.set()
    saved = [len(await stack.store.archive(pr.repo.id).answers.values()) for pr in prs]
    models.requests.clear()
    await cluster.worker()
    await drained(stack)

    assert set(saved) > {0, len(ROLES)}  # none, some and all of a run's answers
    for pr, kept in zip(prs, saved, strict=True):
        assert_reviewed_once(pr)
        assert sum(f"number {pr.repo.id}." in request.text for request in models.requests) == len(ROLES) - kept
    assert await stack.connection.redis.keys("pp:reserved:*") == []

    tokens = [token for token in stack.github.tokens.values() if token.installation]
    assert all(len(token.repository_ids) == 1 for token in tokens)
    secrets = [*(token.value for token in tokens), stack.github.webhook_secret, stack.github.private_key.split()[5]]
    seen = await stack.everything_stored() + cluster.logs
    assert not any(secret in seen for secret in [*secrets, stack.env()["ANTHROPIC_API_KEY"]])
    assert FLAW not in cluster.logs


async def test_d2_a_worker_stopped_past_its_lease_does_not_publish_over_its_successor(cluster):
    stack, models, github = cluster.stack, cluster.stack.models, cluster.stack.github
    models.finds(blocker(FLAW))
    _, sleeper = await cluster.start()
    reviews, stopped = count(), asyncio.Event()

    async def think_until_the_worker_is_stopped(request):
        if "proposal number" in request.text:
            await stopped.wait()

    async def stop_the_worker_with_its_review_unsent(request, _phase):
        if request.method == "POST" and request.path.endswith("/reviews") and next(reviews) == 0:
            sleeper.signal(signal.SIGSTOP)
            stopped.set()
            return Response(status_code=401)  # on waking, it will get a new token and send the review again
        return None

    models.answers("judge", think_until_the_worker_is_stopped)
    repo = github.repo()
    thinking = repo.open_pr({"docs/rfc/other.md": variant(1)})
    await until(lambda: models.asked("judge"))
    github.intercept = stop_the_worker_with_its_review_unsent
    posting = repo.open_pr({PATH: REFUNDS})
    await until(stopped.is_set)
    successor = await cluster.worker()
    await drained(stack)
    bill = len(models.requests)
    await asyncio.sleep(LEASE / 4)  # its last renewal may be that much older than its stop

    sleeper.signal(signal.SIGCONT)
    successor.kill()
    await sleeper.says("stalled past its lease")
    later = repo.open_pr({"src/app.py": "pass\n"})
    await drained(stack)
    sleeper.signal(signal.SIGTERM)
    assert (await sleeper.exit_status(), later.check.conclusion, len(models.requests)) == (0, "success", bill)
    assert_reviewed_once(thinking)
    assert_reviewed_once(posting)


async def test_d2_sigterm_lets_runs_finish_and_hands_back_those_that_take_too_long(cluster):
    stack, models = cluster.stack, cluster.stack.models
    cluster.variables["PLAN_PANEL_LEASE_SECONDS"] = "600"  # so that nothing here can be owed to a lease running out
    models.finds(blocker(FLAW))
    models.hold("judge")
    _, hasty = await cluster.start()
    pr = stack.github.repo().open_pr({PATH: REFUNDS})
    await until(lambda: models.asked("judge") and markers(pr))
    await stack.settle(runs=False)
    hasty.signal(signal.SIGTERM)
    patient = await cluster.worker(PLAN_PANEL_DRAIN_SECONDS="60")
    assert await hasty.exit_status() == 0

    await until(lambda: len(models.asked("judge")) == 2)
    patient.signal(signal.SIGTERM)
    await patient.says("draining")
    models.release()
    assert await patient.exit_status() == 0
    assert_reviewed_once(pr)
    assert models.roles_asked() == sorted([*ROLES, "judge"])


async def test_d1_d9_two_webs_and_two_workers_share_deliveries_and_limits(cluster):
    stack, models, github = cluster.stack, cluster.stack.models, cluster.stack.github
    cluster.variables = {
        "PLAN_PANEL_PROVIDER_CALLS": "3",
        "PLAN_PANEL_INSTALLATION_RUNS": "6",
        "PLAN_PANEL_WORKER_RUNS": "3",
    }
    models.finds(blocker(FLAW))
    models.hold()
    *webs, _, _ = await cluster.start(webs=2, workers=2)
    repo = github.repo()
    with github.held() as deliveries:
        prs = [repo.open_pr({f"docs/rfc/{n}.md": variant(n)}) for n in range(6)]
    sent = await asyncio.gather(*(github.send(delivery, web.url) for delivery in deliveries for web in webs))
    assert {delivery.status for delivery in sent} == {202}

    await until(lambda: len(models.requests) == 3)
    await stack.settle(runs=False)
    assert await stack.connection.redis.zcard(f"pp:lock:runs:{repo.installation.id}") <= 4
    models.release()
    await drained(stack)
    for pr in prs:
        assert_reviewed_once(pr)
    assert (models.server.peak["anthropic"], len(models.requests)) == (3, len(prs) * len(ROLES))


async def test_d5_redis_is_killed_and_restarted(cluster):
    stack, models, github = cluster.stack, cluster.stack.models, cluster.stack.github
    models.finds(blocker(FLAW))
    models.hold("judge")
    _, worker = await cluster.start()
    repo = github.repo()
    running = repo.open_pr({PATH: REFUNDS})
    await until(lambda: models.asked("judge"))

    cluster.kill_redis()
    models.release()  # this answer arrives with nowhere to be saved
    refused = repo.open_pr({"src/app.py": "pass\n"})
    await github.delivered()
    assert [each.status for each in github.deliveries if each.action == "opened"] == [202, 503]
    await worker.says("waiting for Redis")
    await cluster.start_redis()
    await stack.connection.redis.delete("pp:turn:fetch_missed")
    await until(lambda: refused.check, timeout=60)
    await drained(stack)
    assert_reviewed_once(running)
    assert (refused.check.conclusion, models.roles_asked()) == ("success", ROLES)

    models.hold()
    repo.open_pr({"docs/rfc/other.md": variant(1)})
    await until(lambda: len(models.requests) > len(ROLES))
    cluster.kill_redis()
    worker.signal(signal.SIGTERM)
    assert await worker.exit_status() == 0


async def test_a_newer_format_is_refused_untouched_by_running_and_new_processes(cluster):
    stack, github = cluster.stack, cluster.stack.github
    _, running = await cluster.start()
    await drained(stack)
    await stack.connection.redis.set(FORMAT_KEY, FORMAT + 1)
    assert await running.exit_status() == 2

    async def lasting():
        return {
            line for line in (await stack.everything_stored()).splitlines() if not re.search("pp:turn|health", line)
        }

    before = await lasting()
    starting = [cluster.launch("web", "--port", "0"), cluster.launch("worker")]
    github.repo().open_pr({PATH: REFUNDS})
    await github.delivered()
    assert github.deliveries[-1].status == 503
    for process in [running, *starting]:
        assert await process.exit_status() == 2
        assert "Upgrade Plan Panel" in process.log
    assert await lasting() == before
