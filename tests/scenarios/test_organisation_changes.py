"""When an organisation's config is read again: at its events and in the background, and not by a review."""

import time

import pytest

from app.store.organisations import RENEWALS
from app.store.queue import Job
from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.script import blocker

SHARED = "plan-panel.yml"
CODE = {"src/app.py": "pass\n"}


async def let_pass(stack, repo, minutes):
    """Ages the cached config, and has the sweeper look."""
    redis = stack.connection.redis
    await redis.hincrbyfloat(f"pp:organisation:{repo.installation.id}", "fresh_until", -60 * minutes)
    await redis.zincrby(RENEWALS, -60 * minutes, repo.installation.id)
    await stack.store.queue.add(Job("sweep", {}))
    await stack.settle()


@pytest.mark.parametrize("has_config", [True, False])
async def test_a_review_in_a_quiet_organisation_asks_nothing_about_its_config(stack, github, repo, has_config):
    if has_config:
        stack.repo("acme/.github", {SHARED: "mode: lite\n"})
    await repo.open_pr(CODE)
    github.requests.clear()
    await let_pass(stack, repo, minutes=30)
    assert not [each.path for each in github.requests if ".github" in each.path]

    await let_pass(stack, repo, minutes=600)
    github.requests.clear()
    await repo.open_pr({PATH: REFUNDS})
    assert not [each.path for each in github.requests if ".github" in each.path]
    assert len(github.requests) <= 13


async def test_a_change_that_no_event_announced_is_found_in_the_background(stack, github, repo):
    shared = stack.repo("acme/.github")
    await repo.open_pr(CODE)
    with github.held():
        shared.raw.commit({SHARED: "trigger: command\n"})
    await let_pass(stack, repo, minutes=50)
    assert "waiting for /panel" in (await repo.open_pr({PATH: REFUNDS})).check.summary

    assert await stack.connection.redis.zscore(RENEWALS, repo.installation.id) > time.time()
    repo.installation.uninstall()
    await stack.settle()
    assert await stack.connection.redis.zcard(RENEWALS) == 0


async def test_the_last_valid_config_holds_though_no_review_has_used_it(stack, models, repo):
    models.finds(blocker(FLAW))
    shared = stack.repo("acme/.github", {SHARED: "gate: advisory\n"})
    await repo.open_pr(CODE)
    await shared.commit({SHARED: "gate: fail\n"})
    await shared.commit({SHARED: "gate: fail\nlokced: [gate]\n"})
    assert (await repo.open_pr({PATH: REFUNDS})).check.conclusion == "failure"


async def test_a_review_reads_a_change_that_github_failed_to_give_at_its_push(stack, github, repo):
    shared = stack.repo("acme/.github", {SHARED: "mode: lite\n"})
    await repo.open_pr(CODE)
    github.fail("GET", r"/\.github$", times=50)
    await shared.commit({SHARED: "trigger: command\n"})
    github.faults.clear()
    assert "waiting for /panel" in (await repo.open_pr({PATH: REFUNDS})).check.summary


async def test_a_broken_push_after_the_cache_was_lost_leaves_the_last_valid_config(stack, repo):
    shared = stack.repo("acme/.github", {SHARED: "trigger: command\n"})
    await repo.open_pr(CODE)
    await stack.connection.redis.delete(f"pp:organisation:{repo.installation.id}")
    await shared.commit({SHARED: "trigger: [\n"})
    assert "waiting for /panel" in (await repo.open_pr({PATH: REFUNDS})).check.summary


@pytest.mark.parametrize("how", ["taken from the App", "renamed"])
async def test_records_that_are_gone_hold_no_review(stack, models, repo, how):
    stack.repo("acme/.github", {SHARED: "central_records: decisions\n"})
    decisions = stack.repo("acme/decisions", {"adr/1.md": f"Nightjar.\n\n{REFUNDS}"})
    await repo.open_pr(CODE)
    await (decisions.rename("archive") if how == "renamed" else decisions.uninstall())
    assert (await repo.open_pr({PATH: REFUNDS})).check.conclusion == "success"
    assert "Nightjar" not in models.asked("architect")[0].text


@pytest.mark.parametrize(
    "files",
    [{"plan-panel/config.yml": "locked: gate\n"}, {SHARED: "# moved\n", f".github/{SHARED}": "locked: gate\n"}],
    ids=["beside the roles", "in two places"],
)
async def test_a_lock_in_a_misplaced_config_is_not_passed_over(stack, files):
    stack.repo("acme/.github", files)
    pr = await stack.repo(files={f".github/{SHARED}": "gate: advisory\n"}).open_pr({PATH: REFUNDS})
    assert pr.check.conclusion == "action_required"


@pytest.mark.parametrize(("tree_limit", "listings"), [(100, 1), (2, 3)])
async def test_the_shared_repository_is_listed_at_once_unless_it_is_too_large(
    stack, github, repo, tree_limit, listings
):
    files = {f".github/{SHARED}": "trigger: command\n", "profile/README.md": "Hello\n", "samples/plan-panel.yml": "{"}
    stack.repo("acme/.github", files).raw.tree_limit = tree_limit
    pr = await repo.open_pr({PATH: REFUNDS})
    assert "waiting for /panel" in pr.check.summary
    assert sum("/.github/git/trees/" in each.path for each in github.requests) == listings
