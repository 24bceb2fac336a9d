"""A plan that is hidden, or that a pattern was meant to take, never passes unread."""

import pytest

from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.script import blocker

CONFIG = ".github/plan-panel.yml"
HIDDEN = f"# Refunds\n<private>\n{REFUNDS}</private>\n"


async def test_e1_a_title_above_a_private_plan_is_not_reviewed(repo, models):
    pr = await repo.open_pr({PATH: HIDDEN})
    assert (pr.check.conclusion, models.requests) == ("action_required", [])
    assert "private text" in pr.summary.body


async def test_b8_hiding_the_whole_plan_keeps_its_blocker(repo, models):
    models.finds(blocker(FLAW))
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.push({PATH: HIDDEN})
    assert pr.check.conclusion == "failure"


@pytest.mark.parametrize("paths", ["['.md']", ".rst, .MD", "[notes/.md]"])
async def test_e5_an_extension_takes_the_files_that_have_it(stack, models, paths):
    models.finds(blocker(FLAW))
    repo = stack.repo(files={CONFIG: f"paths: {paths}"})
    assert (await repo.open_pr({"notes/refunds.md": REFUNDS})).check.conclusion == "failure"


async def test_e5_an_extension_without_its_dot_is_refused(stack):
    pr = await stack.repo(files={CONFIG: "paths: [md]"}).open_pr({PATH: REFUNDS})
    assert pr.check.conclusion == "action_required"
    assert "could be an extension or a folder" in pr.everything_shown
