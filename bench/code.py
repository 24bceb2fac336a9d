"""Fetching and searching a tree of real files, through the service."""

import os
import subprocess
import sysconfig
import time
from itertools import count, islice
from pathlib import Path
from statistics import median

from app.code.checkout import Checkout
from bench.plans import plan_of
from bench.rig import Row, rigged, timed
from bench.service import GITHUB_LATENCY, has_verdict
from tests.support.plans import PATH
from tests.support.shop import search

USUAL_FILES = 5_000
LARGE_TREE = 20_000
TRIES = 3
NAMES = "\nIt changes `get_queryset`, `max_retries`, `save_state`, `user_id`, `parse_config` and `on_delete`.\n"
PATTERNS = (
    r"\.save\(",
    r"(?i)permission_?denied",
    r"def (get|set)_\w+_id",
    r"user_id|owner_id",
    r"\btimeout\b.*retry",
    r"class \w+Error",
    r"on_delete=",
    r"(?i)select .* from \w+",
)


def files_of(tree):
    """With no tree given, the first few thousand source files of the installed packages."""
    if tree is None:
        packages = Path(sysconfig.get_path("purelib"))
        sources = islice(sorted(packages.rglob("*.py")), USUAL_FILES)
        return {file.relative_to(packages).as_posix(): file.read_bytes() for file in sources}
    return {path: (tree / path).read_bytes() for path in Checkout(tree.resolve()).sizes}


def git_grep_seconds(git_dir, commit):
    patterns = [argument for pattern in PATTERNS for argument in ("-e", pattern)]
    started = time.perf_counter()
    command = ["git", "--git-dir", git_dir, "grep", "-lIP", *patterns, commit]
    subprocess.run(command, capture_output=True, env=os.environ | {"GIT_NO_LAZY_FETCH": "1"}, check=False)
    return time.perf_counter() - started


async def measure(trees):
    for tree in trees or [None]:
        async with rigged() as rig:
            await rig.start()
            async for row in _on_one_tree(rig, files_of(tree)):
                yield row


async def _on_one_tree(rig, files):
    size, usual = f"{len(files):,} files", len(files) < LARGE_TREE
    repo, seeds, github = rig.github.repo("acme/large", files), count(), rig.github
    github.latency = GITHUB_LATENCY

    async def review():
        fetches, requests = len(github.git_requests), len(github.requests)
        seed = next(seeds)
        pr = repo.open_pr({PATH.replace("refunds", f"plan-{seed}"): plan_of(14, seed) + NAMES})
        seconds = await timed(lambda: has_verdict(pr))
        await rig.stack.settle()
        assert pr.check.conclusion == "failure", pr.check.summary
        sent = sum(request.bytes_sent for request in github.git_requests[fetches:])
        return seconds, sent, len(github.requests) - requests, pr

    seconds, sent, *_ = await review()
    yield Row(f"First review of {size}, with the fetch", seconds, "s", note=f"{sent / 1e6:.0f} MB fetched")
    later = [await review() for _ in range(TRIES)]
    seconds, sent, requests, pr = sorted(later, key=lambda each: each[0])[TRIES // 2]
    yield Row(f"Webhook to verdict on {size} already fetched", seconds, "s", at_most=1 if usual else None)
    yield Row("Code fetched for that second commit", sent / 1000, "KB", at_most=50)
    yield Row("GitHub requests for that review", requests, "", at_most=13)
    [git_dir] = rig.folder.glob("data/code/*/git")
    disk = sum(file.stat().st_size for file in git_dir.parent.rglob("*"))
    yield Row("Disk for that code", disk / 1e6, "MB")

    asked, usual_answer = [], rig.models.replies["architect"]

    def architect(request):
        asked.append(time.perf_counter())
        return (
            usual_answer(request)
            if "<lookups-" in request.text
            else {"lookups": [search(pattern) for pattern in PATTERNS]}
        )

    rig.models.answers("architect", architect)
    for _ in range(TRIES):
        await review()
    turn = median(after - before for before, after in zip(asked[::2], asked[1::2], strict=True))
    floor = f"git grep alone takes {git_grep_seconds(git_dir, pr.head_sha):.2f} s"
    yield Row(f"One turn of eight searches on {size}", turn, "s", at_most=0.3 if usual else 3, note=floor)
