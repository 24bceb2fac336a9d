"""What the Action must still know after a move, a broken config or an out-of-date cache."""

import pytest

from app.config import CONFIG_PATH
from app.sandbox.github import GitHub
from tests.support.plans import FLAW, PATH, REFUNDS, variant
from tests.support.providers import ProviderServer
from tests.support.runner import Runner
from tests.support.script import Script, blocker

DISMISS = "/panel dismiss F1 The processor drops duplicates"
TASKS = "# Tasks\n\n- [ ] T001 Build the worker\n"


@pytest.fixture
async def runner(tmp_path):
    models = Script()
    models.finds(blocker(FLAW, title="Paid twice"))
    async with ProviderServer.running(models) as models.server, GitHub.running() as github:
        yield Runner(tmp_path, github, models)
    assert models.server.errors == []


async def reviewed_pr(runner, path=PATH, config=""):
    """After its first run the models find nothing, so only the memory can keep it red."""
    repo = runner.github.repo(files={CONFIG_PATH: f"search: false\n{config}\n"}, installed=False)
    pr = repo.open_pr({path: REFUNDS})
    await runner.run(pr)
    runner.models.points = []
    return pr


async def test_a_failing_plan_is_followed_wherever_it_moves(runner):
    pr = await reviewed_pr(runner)
    pr.push({PATH: None, "docs/rfc/other.md": variant(1)})
    job = await runner.run(pr)
    assert (job.status, job.asked) == (1, ["rechecker", "scoper"])

    pr.push({"docs/rfc/other.md": None, "notes/idea.md": variant(1)})
    for _ in range(2):
        job = await runner.run(pr)
        assert (job.status, job.asked) == (1, [])
        assert "::error file=notes/idea.md,title=F1 Paid twice" in job.out

    pr.push({"notes/idea.md": None, "notes/lunch.md": "We meet on Friday at noon, by the river.\n"})
    assert (await runner.run(pr)).status == 0


async def test_a_plan_that_grows_into_a_folder_keeps_its_blocker(runner):
    pr = await reviewed_pr(runner, "specs/001-refunds/plan.md")
    pr.push({"specs/001-refunds/tasks.md": TASKS})
    job = await runner.run(pr)
    assert job.status == 1 and "title=F1 Paid twice" in job.out


async def test_a_broken_config_holds_what_was_a_plan_before(runner):
    pr = await reviewed_pr(runner, "ideas/refunds.md", config="paths: [ideas/]")
    pr.repo.commit({CONFIG_PATH: "<<<<<<< HEAD\n"})
    job = await runner.run(pr)
    assert job.status == 3 and "ideas/refunds.md" in job.summary


async def test_a_remembered_pass_does_not_outlast_a_later_finding(runner):
    runner.models.points = []
    pr = await reviewed_pr(runner)
    runner.models.finds(blocker(FLAW))
    runner.cache.read_only = True
    request = pr.comment("/panel --force")
    assert (await runner.run(pr)).status == 1
    pr.delete(request, by="author")
    assert (await runner.run(pr)).status == 1


async def test_an_override_of_an_older_commit_does_not_cover_a_newer_one(runner):
    pr = await reviewed_pr(runner)
    older = pr.head_sha
    pr.push({PATH: variant(1)})
    await runner.run(pr)
    pr.comment(f"/panel override {older} I read it")
    job = await runner.run(pr)
    assert job.status == 1 and f"the newest, which is `{pr.head_sha[:12]}`" in job.summary

    pr.comment(f"/panel override The flaw dates from {older}")
    job = await runner.run(pr)
    assert job.status == 0 and "::warning file=" in job.out and "::error" not in job.out


async def test_commands_in_reviews_and_comments_count_in_the_order_given(runner):
    pr = await reviewed_pr(runner)
    pr.review(f"LGTM\n\n{DISMISS}")
    pr.comment("/panel reopen F1")
    assert (await runner.run(pr)).status == 1
    pr.review(DISMISS)
    assert (await runner.run(pr)).status == 0
