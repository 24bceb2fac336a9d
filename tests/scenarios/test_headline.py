"""Every place that states the result agrees with the check, and names what was waived."""

import pytest

from tests.support.plans import FLAW, PATH, REFUNDS, WEAK, variant
from tests.support.script import blocker, dilemma, point, warning

CONFIG = ".github/plan-panel.yml"


async def headlines(pr):
    """The first lines of the summary, the check's report, and the answers to `/panel status` and `/panel`."""
    bodies = [pr.summary.body.partition("\n")[2], pr.check.summary]
    for command in ("/panel status", "/panel"):
        await pr.comment(command)
        bodies.append(pr.last_word.partition("\n")[2])
    return [body.strip().splitlines()[0] for body in bodies]


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("/panel dismiss F1 It is derived", "blocker F1 dismissed by maintainer"),
        ("/panel dispute F1 It is derived", "blocker F1 withdrawn after a dispute by maintainer"),
        ("/panel decide D1 A", "blocker F1 settled by maintainer"),
    ],
)
async def test_e22_a_waived_blocker_is_named_beside_the_pass(repo, models, command, named):
    models.finds(blocker(FLAW))
    models.judges(decisions=[dilemma(FLAW, ["N1"])])
    models.answers("arbiter", {"withdraw": True, "reason": "I misread it."})
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.comment(command)
    assert (pr.check.conclusion, pr.check.title) == ("success", f"PASS: {named}")
    for line in await headlines(pr):
        assert f"PASS · {named}" in line


async def test_e22_a_merge_held_by_a_decision_is_not_called_a_pass(repo, models):
    models.finds(point(FLAW, "critical", "empirical"))
    models.judges(decisions=[dilemma(FLAW, ["N1"])])
    pr = await repo.open_pr({PATH: REFUNDS})
    assert pr.check.conclusion == "action_required"
    assert pr.check.title == "DECISION NEEDED: decision D1 holds the merge · 1 critical"
    for line in [pr.reviews[0].body, *await headlines(pr)]:
        assert "DECISION NEEDED · decision D1 holds the merge" in line


async def test_e22_an_override_is_named_and_no_decision_holds_the_merge_after_it(repo, models):
    models.finds(blocker(FLAW))
    models.judges(decisions=[dilemma(FLAW, ["N1"])])
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.comment("/panel override The processor is being replaced")
    for line in await headlines(pr):
        assert "overridden by maintainer · the panel's result: FAIL · 1 blocker" in line
    assert "(does not hold the merge)" in pr.summary.body


async def test_e22_a_plan_that_is_still_overridden_does_not_speak_for_one_that_changed(repo, models):
    models.finds(blocker(FLAW))
    pr = await repo.open_pr({PATH: REFUNDS, "rfcs/2.md": variant(2)})
    await pr.comment("/panel override The processor is being replaced")
    await pr.push({"rfcs/2.md": variant(3)})
    assert (pr.check.conclusion, pr.check.title) == ("failure", "FAIL: 1 blocker · partly overridden by maintainer")


@pytest.mark.parametrize(
    ("gate", "finding", "conclusion", "said"),
    [
        ("advisory", blocker(FLAW), "neutral", "1 blocker · advisory gate, so the check does not block"),
        ("strict", point(FLAW, "critical", "empirical"), "failure", "1 critical · strict gate, so the check fails"),
    ],
)
async def test_e22_a_gate_that_changes_the_outcome_is_named(stack, models, gate, finding, conclusion, said):
    models.finds(finding)
    pr = await stack.repo(files={CONFIG: f"gate: {gate}\n"}).open_pr({PATH: REFUNDS})
    assert pr.check.conclusion == conclusion
    for line in [pr.check.title, pr.reviews[0].body, *await headlines(pr)]:
        assert said in line


async def test_e22_the_terminal_names_a_dismissal_on_every_later_run(cli):
    cli.write({"plan.md": REFUNDS})
    cli.models.finds(blocker(FLAW), warning(WEAK))
    await cli("review", "plan.md")
    await cli("review", "plan.md", "--dismiss", "F1 The processor deduplicates")

    text = await cli("review", "plan.md")
    assert text.out.startswith("PASS plan.md · 1 warning · blocker F1 dismissed by ")
    assert "The processor deduplicates" in text.out
    last_line = (await cli("review", "plan.md", "--github")).out.splitlines()[-1]
    assert last_line.startswith("Plan Panel: PASS · 1 warning · blocker F1 dismissed by ")
    [plan] = (await cli("review", "plan.md", "--json")).json["plans"]
    assert (plan["verdict"], plan["closed"][0]["waiver"]["why"]) == ("PASS", "The processor deduplicates")


async def test_e22_the_terminal_says_why_a_held_plan_does_not_pass(cli):
    cli.write({"plan.md": REFUNDS})
    cli.models.finds(point(FLAW, "critical", "implementation"))
    cli.models.judges(decisions=[dilemma(FLAW, ["N1"])])
    text = await cli("review", "plan.md")
    assert text.status == 3 and text.out.startswith("DECISION NEEDED plan.md · decision D1 holds the merge")
    *_, annotation, last_line = (await cli("review", "plan.md", "--github")).out.splitlines()
    assert annotation == "::error file=plan.md,title=D1 needs a decision::Which way?"
    assert last_line.startswith("Plan Panel: DECISION NEEDED")
