"""An override covers a plan's diagrams as they stood when it was given."""

from app.sandbox.models import Failure
from tests.support.diagrams import svg
from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.script import blocker

DIAGRAM = "docs/rfc/flow.svg"
FIRST = {PATH: f"{REFUNDS}\n![The flow](flow.svg)\n", DIAGRAM: svg("Pay once")}
SECOND = FIRST | {DIAGRAM: svg("Pay twice")}
OVERRIDE = "/panel override We accept the risk"


async def test_g9_an_override_lapses_when_a_diagram_changes_in_substance(repo, models):
    models.finds(blocker(FLAW))
    pr = await repo.open_pr(FIRST)
    await pr.comment(OVERRIDE)
    await pr.push({DIAGRAM: FIRST[DIAGRAM].replace('y="20"', 'y="90"')})
    assert pr.check.conclusion == "success"

    await pr.push({DIAGRAM: SECOND[DIAGRAM]})
    assert (pr.check.conclusion, len(models.asked("rechecker"))) == ("failure", 1)


async def test_g9_another_pull_request_takes_only_the_override_of_its_own_diagram(repo, models):
    models.finds(blocker(FLAW))
    await (await repo.open_pr(FIRST)).comment(OVERRIDE)
    redrawn = await repo.open_pr(SECOND)
    assert redrawn.check.conclusion == "failure"

    await redrawn.comment(OVERRIDE)
    for files in (FIRST, SECOND):
        copy = await repo.open_pr(files | {"NOTES": "A commit of its own\n"})
        assert copy.check.conclusion == "success"


async def test_g9_a_changed_diagram_ends_the_override_of_an_unreviewed_plan(repo, models):
    models.answers("architect", Failure(400))
    pr = await repo.open_pr(FIRST)
    await pr.comment(OVERRIDE)
    await pr.push({"NOTES": "Nothing to do with the plan\n"})
    assert pr.check.conclusion == "success"

    await pr.push({DIAGRAM: SECOND[DIAGRAM]})
    assert pr.check.conclusion == "action_required"
