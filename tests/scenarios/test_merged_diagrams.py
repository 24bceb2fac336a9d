"""Adding or deleting only the diagram of a merged plan is an edit to that plan."""

import pytest

from tests.support.diagrams import svg
from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.script import blocker, section

DIAGRAM = "docs/rfc/flow.svg"
OTHER = "docs/rfc/old.svg"
SERVED = "docs/static/img/flow.svg"
FLOW = svg("Pay once")
PLAN = {PATH: f"{REFUNDS}\n![The flow](flow.svg)\n"}
ON_A_SITE = {PATH: f"{REFUNDS}\n![The flow](/img/flow.svg)\n", SERVED: FLOW}


@pytest.mark.parametrize(
    ("merged", "change"),
    [
        (PLAN, {DIAGRAM: FLOW}),
        (PLAN | {OTHER: FLOW}, {OTHER: None, DIAGRAM: FLOW}),
        (PLAN | {DIAGRAM: FLOW}, {DIAGRAM: None}),
        (PLAN | {DIAGRAM: FLOW}, {DIAGRAM: None, OTHER: FLOW}),
        (ON_A_SITE, {SERVED: None}),
    ],
    ids=["added", "moved in", "deleted", "moved away", "deleted from a site's folder"],
)
async def test_g9_a_diagram_that_comes_or_goes_is_reviewed_as_an_edit(stack, models, merged, change):
    models.answers("rechecker", {"findings": [blocker(FLAW)]})
    pr = await stack.repo(files=merged).open_pr(change)
    [asked] = models.asked("rechecker")
    assert [path.rpartition("/")[2] for path in section(asked, "changed-diagrams")["paths"]] == ["flow.svg"]
    assert pr.check.conclusion == "failure"


@pytest.mark.parametrize(
    "change",
    [
        {PATH: None, DIAGRAM: None, "docs/rfc/archive/refunds.md": PLAN[PATH], "docs/rfc/archive/flow.svg": FLOW},
        {PATH: None, DIAGRAM: None},
        {"docs/logo.svg": svg("Acme")},
    ],
    ids=["moved with its plan", "deleted with its plan", "in no plan"],
)
async def test_g7_a_diagram_that_changes_no_plan_is_free(stack, models, change):
    pr = await stack.repo(files=PLAN | {DIAGRAM: FLOW}).open_pr(change)
    assert (pr.check.conclusion, models.requests) == ("success", [])


async def test_g9_no_other_plan_is_read_for_the_diagram_of_a_new_one(stack, github):
    costs = []
    for count in (1, 6):
        neighbours = {f"docs/rfc/{number}.md": f"# Plan {number}\n" for number in range(count)}
        repo = stack.repo(f"acme/shop-{count}", neighbours)
        await stack.settle()
        before = len(github.requests)
        await repo.open_pr(PLAN | {DIAGRAM: FLOW})
        costs.append(sum("/git/blobs/" in request.path for request in github.requests[before:]))
    assert costs[0] == costs[1] > 0
