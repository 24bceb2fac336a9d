import pytest

from app.sandbox.models import Failure
from tests.support.consulting import PROJECT, SPEC, TASK, consults, question
from tests.support.script import section


@pytest.fixture(autouse=True)
def project(cli):
    cli.write(PROJECT)
    consults(cli.models)


async def test_it_stops_at_each_approval_and_continues_from_its_folder(cli):
    first = await cli("consult", TASK)
    assert first.status == 3
    assert "# Requirements: Card refunds" in first.out
    assert "plan-panel consult --approve" in first.out

    changed = await cli("consult", "--changes", "Partial refunds too")
    assert (changed.status, "- Partial refunds too" in changed.out) == (3, True)
    assert (await cli("consult", "--approve", "--json")).json["phase"] == "design"
    done = await cli("consult", TASK, "--approve")
    assert done.status == 0
    assert (cli.run_folders[-1] / SPEC).is_file()

    before = len(cli.models.requests)
    assert (await cli("consult")).out == done.out
    assert len(cli.models.requests) == before


async def test_decisions_can_be_answered_one_run_at_a_time(cli):
    consults(cli.models, left_open=[question(text, needs="human decision") for text in ("Who?", "When?")])
    assert "--decide D1=ANSWER --decide D2=ANSWER" in (await cli("consult", TASK)).out
    assert (await cli("consult", "--approve")).status == 2
    assert (await cli("consult", "--decide", "D1=D")).status == 2
    await cli("consult", "--decide", "d1=b")
    result = await cli("consult", "--decide", "D2=At night", "--json")
    assert section(cli.models.requests[-1], "settled-by-the-team") == ["Who? In Redis", "When? At night"]
    assert [each["origin"] for each in result.json["waiting_for"]] == ["approval"]


async def test_a_terminal_is_asked(cli, monkeypatch):
    monkeypatch.setattr("app.commands.consult.cli.main.interactive", lambda: True)
    result = await cli("consult", TASK, input="B\nPartial refunds too\nA\nA\n")
    assert result.status == 0
    assert "- Partial refunds too" in result.out


async def test_an_approval_outlives_a_failed_run(cli):
    await cli("consult", TASK)
    cli.models.answers("analyst", Failure(400))
    assert (await cli("consult", "--approve")).status == 3
    consults(cli.models)
    assert "Approve the design?" in (await cli("consult")).out


@pytest.mark.parametrize("args", [(), (" ",), ("--resume", "nowhere"), (TASK, "--approve"), ("x" * 20_001,)])
async def test_bad_input_is_one_line_and_costs_nothing(cli, args):
    result = await cli("consult", *args)
    assert (result.status, result.err.count("\n"), cli.models.requests) == (2, 1, [])
