"""plan-panel ask, and review --reopen."""

import pytest

from tests.support import shop
from tests.support.script import section
from tests.support.talking import hears, says

GUARD = "row.keep_unlisted_columns(old)"
PROOF = [shop.proof(GUARD, "src/guard.py")]


@pytest.fixture
def project(cli):
    cli.write(shop.FILES | {shop.PATH: shop.PLAN})
    cli.models.finds(shop.erased())


async def test_h1_a_question_needs_no_review_and_is_answered_with_checked_quotes(cli, project):
    says(cli.models, "Yes,\x1b[2J the guard keeps it.", quote=shop.CLAIM, rests_on_code=True, proof=PROOF)
    result = await cli("ask", shop.PATH, "Does", "an", "edit", "keep", "it?")
    assert result.out.splitlines()[:3] == [
        "Yes,[2J the guard keeps it.",
        f"   {shop.PATH}:3: {shop.CLAIM}",
        f"   src/guard.py:2: {GUARD}",
    ]
    assert (result.status, cli.models.roles_asked()) == (0, ["responder", "scout"])


async def test_h2_an_objection_is_a_dispute_that_is_remembered_and_can_be_undone(cli, project):
    assert (await cli("review", shop.PATH)).status == 1
    says(cli.models, "An edit drops the column.")
    hears(cli.models, "question", about="F1")
    await cli("ask", shop.PATH, "Why is F1 a blocker?")
    assert section(cli.models.asked("responder")[0], "finding")["id"] == "F1"

    hears(cli.models, "objection", about="F1")
    cli.models.answers("arbiter", {"withdraw": True, "reason": "The guard keeps it.", "proof": PROOF})
    heard = (await cli("ask", shop.PATH, "F1 is wrong, see src/guard.py", "--json")).json
    assert (heard["result"], heard["sources"][0]["quote"]) == ("withdrawn", GUARD)

    calls = len(cli.models.requests)
    assert (await cli("review", shop.PATH)).status == 0
    assert (await cli("review", shop.PATH, "--reopen", "F1")).status == 1
    again = await cli("review", shop.PATH, "--reopen", "F1")
    assert (again.status, "F1 is open" in again.err, len(cli.models.requests)) == (2, True, calls)


@pytest.mark.parametrize(("args", "cause"), [((shop.PATH, " "), "is empty"), (("Why?", shop.PATH), "No such file")])
async def test_bad_input_is_named_and_costs_nothing(cli, project, args, cause):
    result = await cli("ask", *args)
    assert (result.status, cause in result.err, cli.models.requests) == (2, True, [])
