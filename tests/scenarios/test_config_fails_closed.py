"""No value, mistake or misplaced file in config lets a plan pass unreviewed."""

import json

import pytest

from app.jobs.setup import NOTE, last_valid_setup
from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.script import blocker
from tests.support.stack import until

CONFIG = ".github/plan-panel.yml"
SPEC = "specs/refunds.md"
NO_PLAN = {"src/app.py": "pass\n", "README.md": "# Shop\n", "docs/guide.md": "# Guide\n"}


async def test_e5_lists_in_another_syntax_are_read_as_meant(stack, models):
    models.finds(blocker(FLAW))
    config = "branches: ^main$, develop\npaths: |\n  rfcs/**\n  specs/**.md\nredact: Acme, Globex\n"
    pr = await stack.repo(files={CONFIG: config}).open_pr({SPEC: f"{REFUNDS}\nGlobex and Acme go first.\n"})
    assert pr.check.conclusion == "failure"
    assert not any("Globex" in request.text or "Acme" in request.text for request in models.requests)


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ("paths: ['!docs/old/**']", "`paths`"),
        ("branches: [master]", "no branch `master`"),
        ("branches: mian", "`main`"),
    ],
)
async def test_e5_a_value_that_would_turn_the_gate_off_is_refused(stack, models, config, named):
    repo = stack.repo(files={CONFIG: config})
    pr = await repo.open_pr({PATH: REFUNDS})
    assert (pr.check.conclusion, models.requests) == ("action_required", [])
    assert named in pr.check.summary
    assert (await repo.open_pr({"src/app.py": "pass\n"})).check.conclusion == "success"


async def test_e5_a_branch_that_does_not_exist_is_named(stack):
    pr = await stack.repo(files={CONFIG: "branches: [main, release/1.0]"}).open_pr({PATH: REFUNDS}, base="release/1.1")
    assert pr.check.conclusion == "success"
    assert "no branch `release/1.0`" in pr.check.summary and "no branch `main`" not in pr.check.summary


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({CONFIG: "paths: [specs/**]\ngates: strict\n"}, "`gates`"),
        ({CONFIG: "paths: [specs/**\nmode: lite\n"}, "line 2"),
        ({"plan-panel.yml": "paths: [specs/**]\n"}, "Move it"),
        ({".github/plan_panel.yaml": "paths: [specs/**]\n"}, "Move it"),
    ],
)
async def test_e6_a_first_config_that_is_broken_is_not_green_for_its_plans(stack, models, files, named):
    repo = stack.repo(files=files)
    pr, other = await repo.open_pr({SPEC: REFUNDS}), await repo.open_pr(NO_PLAN)
    assert (pr.check.conclusion, other.check.conclusion) == ("action_required", "success")
    assert named in pr.check.summary and named in other.check.summary
    assert (other.posts, models.requests) == ([], [])

    await repo.commit(dict.fromkeys(files) | {CONFIG: "paths: [specs/**]\n"})
    await pr.rerun()
    assert pr.check.title.startswith("PASS")


async def test_e6_a_broken_edit_counts_for_its_new_paths_and_branches(stack):
    repo = stack.repo(files={CONFIG: "paths: [rfcs/]\nbranches: [main]\n"})
    await repo.open_pr(NO_PLAN)
    await repo.commit({CONFIG: "paths: [rfcs/, specs/]\nbranches: [main, next]\nmode: light\n"})
    assert (await repo.open_pr({SPEC: REFUNDS}, base="next")).check.conclusion == "action_required"
    assert (await repo.open_pr({SPEC: REFUNDS}, base="other", title="Other")).check.conclusion == "success"


async def test_e6_a_check_with_no_plan_names_the_patterns_that_match_nothing(stack):
    config = "paths: [spec/**, rfcs/]\ncontext: [ARCHITECTURE.md]\n"
    pr = await stack.repo(files={CONFIG: config, "rfcs/a.md": "# A\n"}).open_pr({SPEC: REFUNDS})
    assert "No file matches `spec/**` in `paths`, `ARCHITECTURE.md` in `context`." in pr.check.summary


async def test_e6_a_queued_review_does_not_start_once_the_config_is_broken(stack, models):
    await stack.start(PLAN_PANEL_INSTALLATION_RUNS="1")
    repo = stack.repo()
    models.hold("judge")
    await repo.open_pr({"docs/rfc/names.md": "# Names\n\nWe name queues after their consumers.\n"})
    await until(lambda: models.asked("judge"))
    queued = await repo.open_pr({PATH: REFUNDS})
    await repo.commit({CONFIG: "hide: [secrets/**]\nsearch: never\n"})
    await repo.open_pr(NO_PLAN)
    models.release()
    await until(lambda: queued.check.conclusion)
    assert queued.check.title == "NOT REVIEWED: bad config"
    assert not any(FLAW in request.text for request in models.requests)


async def test_a_stored_config_opens_although_its_values_are_now_refused(stack, repo):
    archive = stack.store.archive(repo.id)
    await archive.notes.put(NOTE, json.dumps({"config": {"paths": ["!old/**"], "redact": ["Acme, Globex"]}}))
    config = (await last_valid_setup(archive)).config
    assert (config.paths, config.redact) == (("!old/**",), ("Acme", "Globex"))


@pytest.fixture
async def layer(stack, models):
    """A flawed plan in a pull request into another one's branch, where only `main` is covered."""
    models.finds(blocker(FLAW))
    repo = stack.repo(files={CONFIG: "branches: [main]\n"})
    bottom = await repo.open_pr({"src/app.py": "pass\n"})
    top = await repo.open_pr({PATH: REFUNDS}, base=bottom.branch)
    assert top.check.title == "No plan to review"
    return top


async def test_e7_a_stack_is_held_to_its_trunk(layer):
    await layer.stack_on(layer.repo.pulls[1])
    assert layer.check.conclusion == "failure"


async def test_e7_the_merge_queue_is_held_to_its_own_base(stack, layer):
    layer.raw.base = "main"
    commit = layer.raw.enqueue()
    layer.raw.base = "change-1"  # only the queue's event names the trunk
    await stack.settle()
    assert layer.repo.checks(commit)[-1].conclusion == "failure"
