"""A service that is stopped in the middle of its work, and its recording: all of Redis, and all that GitHub shows.

To record a release, copy this file and `redis_dump.py` into a checkout of it and call `record` from a test.
Never replace a release's recording.
"""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import count
from types import SimpleNamespace
from unittest.mock import patch

from pydantic import TypeAdapter

from app.sandbox.github import records
from app.sandbox.github.clock import Clock
from tests.support.consulting import PROJECT, TASK, consults
from tests.support.plans import FLAW, REFUNDS, WEAK
from tests.support.script import blocker, dilemma, warning
from tests.support.stack import Watched, until
from tests.upgrade.redis_dump import dump_keys, load_key

NAMES = ("blocked", "decided", "overridden", "consulting", "planless", "queued")


def files_of(name):
    if name in ("consulting", "planless"):
        return {f"src/{name}.py": "pass\n"}
    return {f"docs/rfc/{name}.md": f"{REFUNDS}\nThis is the {name} proposal.\n"}


def _open_pulls(stack):
    """At a fixed time, so that each commit has the same hash in every run. The events are returned, not sent."""
    stack.github.permissions["contents"] = "write"
    pulls = {}
    events = {}
    with patch.object(Clock, "now", datetime(2026, 1, 1, tzinfo=UTC)):
        repo = stack.github.repo(files=PROJECT)
        for name in NAMES:
            with stack.github.held() as events[name]:
                pulls[name] = Watched(stack, repo.open_pr(files_of(name)))
    return SimpleNamespace(**pulls), events


async def _play(stack):
    models = stack.models
    pulls, events = _open_pulls(stack)

    async def announce(name):
        for event in events[name]:
            await stack.github.send(event)
        await stack.settle(runs=not models.holding)

    models.finds(warning(WEAK), role="qa")
    models.judges(decisions=[dilemma(FLAW, ["N1"])])
    await announce("decided")
    await pulls.decided.tick(pulls.decided.board("D1"), "A")

    models.judges(decisions=[])
    models.finds(blocker(FLAW))
    await announce("blocked")
    await announce("overridden")
    await pulls.overridden.comment("/panel override We accept it")

    consults(models)
    await announce("consulting")
    await pulls.consulting.comment(f"/consult {TASK}")
    await announce("planless")

    asked = len(models.requests)
    models.hold()
    await announce("queued")
    await until(lambda: len(models.requests) > asked)
    await stack.stop()
    models.release()
    return pulls


async def record(stack, file):
    pulls = await _play(stack)
    lines = [{"next_id": stack.github.next_id()}, *await dump_keys(stack.connection.redis)]
    for name, pr in vars(pulls).items():
        lines += [{"pull": name, "comment": asdict(each)} for each in pr.discussion.comments.values()]
        lines += [{"pull": name, "review": asdict(each)} for each in pr.discussion.reviews.values()]
    lines += [{"check": asdict(run)} for run in pulls.blocked.repo.check_runs.values()]
    file.write_text("".join(json.dumps(line, default=str) + "\n" for line in lines))


async def load(stack, file):
    """Makes Redis and GitHub what they were. The service is not started."""
    pulls, _ = _open_pulls(stack)
    for line in map(json.loads, file.read_text().splitlines()):
        if "redis" in line:
            await load_key(stack.connection.redis, line)
        elif "next_id" in line:
            stack.github._ids = count(line["next_id"])
        else:
            with stack.github.held():
                _load_shown(pulls, line)
    return pulls


def _load_shown(pulls, line):
    repo = pulls.blocked.repo
    if "check" in line:
        repo.save_check(TypeAdapter(records.SandboxCheckRun).validate_python(line["check"]), repo.github.bot)
        return
    pr = getattr(pulls, line["pull"]).raw
    if "comment" in line:
        comment = TypeAdapter(records.SandboxComment).validate_python(line["comment"])
        pr.discussion.comments[comment.id] = comment
        repo.comment_pulls[comment.id] = pr.number
    else:
        review = TypeAdapter(records.SandboxReview).validate_python(line["review"])
        review.comments = [pr.discussion.comments[each.id] for each in review.comments]
        pr.discussion.reviews[review.id] = review
