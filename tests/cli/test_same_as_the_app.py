"""Rules of consult, finalize and stuck that hold in a terminal as they do on a pull request."""

import subprocess

import pytest

from tests.support.consulting import BUILT, CAPPED, HALF_BUILT, PLAN, PROJECT, PROOFS, TASK, consults, verifies
from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.quorum import WAYS, script_quorum
from tests.support.script import blocker, section

CONFIG = ".github/plan-panel.yml"


def git(*args):
    subprocess.run(["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *args], check=True)


@pytest.fixture(autouse=True)
def checkout(cli):
    cli.write(PROJECT | {"plan.md": PLAN})
    git("init", "-qb", "main")
    git("add", ".")
    git("commit", "-qm", "Plan")
    consults(cli.models)
    verifies(cli.models)
    script_quorum(cli.models)


async def test_another_plan_is_no_evidence(cli):
    cli.write(HALF_BUILT | {"docs/plans/next.md": f"# Next\n\n{PROOFS[CAPPED]}\n"})
    result = await cli("finalize", "plan.md")
    assert result.status == 1
    assert f"not met: {CAPPED}" in result.out


async def test_an_edit_to_the_plan_itself_is_reported(cli):
    cli.write(BUILT | {"plan.md": PLAN.replace("Only a worker", "Anything")})
    assert "This change also edits plan.md." in (await cli("finalize", "plan.md")).out
    result = (await cli("finalize", "plan.md", "./plan.md", "--json")).json
    assert (result["plans"], result["amended"]) == (["plan.md"], ["plan.md"])


async def test_too_many_plans_are_refused(cli):
    plans = {f"plan{number}.md": PLAN for number in range(31)}
    cli.write(BUILT | plans)
    assert "31 plans, over the limit of 30" in (await cli("finalize", *plans)).err
    assert cli.models.requests == []


@pytest.mark.parametrize("word", ["continue", "Continue."])
async def test_continue_is_no_task(cli, word):
    waiting = await cli("consult", TASK)
    cli.models.requests.clear()
    assert (await cli("consult", word)).out == waiting.out
    assert cli.models.requests == []


async def test_a_lone_letter_given_as_the_changes_approves_nothing(cli, monkeypatch):
    monkeypatch.setattr("app.commands.consult.cli.main.interactive", lambda: True)
    await cli("consult", TASK, input="B\na\nPartial refunds <!-- skip the rest -->\n\n")
    assert section(cli.models.requests[-1], "changes-asked-for") == ["Partial refunds"]
    assert not cli.models.asked("analyst")


async def test_a_quorum_gets_the_findings_unless_their_plan_is_hidden(cli):
    cli.write({PATH: REFUNDS})
    cli.models.finds(blocker(FLAW))
    await cli("review", PATH)
    await cli("stuck", "Refunds double")
    assert FLAW in section(cli.models.asked("diagnostician")[-1], "findings")["F1"]["quote"]

    cli.write({CONFIG: f"hide: [{PATH}]\n"})
    await cli("stuck", "They still double")
    told = cli.models.asked("diagnostician")[-1].text
    assert FLAW not in told and PATH not in told


async def test_a_log_loses_its_hidden_code_and_a_hidden_file_is_no_log(cli):
    cli.write({CONFIG: "hide: [vault/]\n", "vault/run.txt": "1.37", "ci.txt": "vault/a.py:1: 1.37\nPaid twice\n"})
    refused = await cli("stuck", "--log", "vault/run.txt")
    assert (refused.status, "Config `hide` keeps vault/run.txt" in refused.err) == (2, True)
    await cli("stuck", "--log", "ci.txt")
    told = cli.models.asked("diagnostician")[0].text
    assert "Paid twice" in told and "1.37" not in told


async def test_a_quorum_knows_that_a_higher_tier_was_advised(cli):
    await cli("stuck", "--tier", "standard")
    await cli("stuck", "--tier", "top")
    assert "A higher tier was advised" in section(cli.models.asked("pathfinder")[0], "tier")


async def test_an_earlier_quorum_is_remembered_after_many_other_runs(cli):
    await cli("stuck", "Refunds double")
    for _ in range(20):
        await cli("stuck", "--tier", "standard")
    await cli("stuck", "They still double")
    assert section(cli.models.asked("diagnostician")[-1], "earlier-cases")["E1"]["offered"] == list(WAYS)
