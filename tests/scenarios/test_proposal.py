"""The scoper says what a plan proposes, and that stays true as the plan is edited."""

import pytest

from app.sandbox.models import Raw
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED
from tests.support.script import section

FIRST = "Merchants refund by API. Each retry has a new key."
SECOND = "Merchants refund by API. Retries share one key."


async def proposal(stack, pr):
    return (await stack.ledger(pr)).plans[PATH].review.proposal


@pytest.mark.parametrize(("answer", "kept"), [({"proposal": SECOND}, SECOND), (Raw("no JSON"), "")])
async def test_an_edit_is_held_against_what_the_plan_proposed(stack, repo, models, answer, kept):
    models.scope["proposal"] = FIRST
    pr = await repo.open_pr({PATH: REFUNDS})
    assert await proposal(stack, pr) == FIRST

    models.answers("scoper", answer)
    await pr.push({PATH: REFUNDS_FIXED})
    assert section(models.asked("scoper")[-1], "earlier-proposal") == FIRST
    assert await proposal(stack, pr) == kept


async def test_an_edit_alone_does_not_say_what_a_new_plan_proposes(stack, repo, models):
    pr = await repo.open_pr({PATH: REFUNDS})
    models.scope["proposal"] = "Retries now share one key."
    await pr.push({PATH: REFUNDS_FIXED})
    assert await proposal(stack, pr) == ""


async def test_for_a_merged_plan_the_scoper_reads_every_change_since_the_merge(stack, models):
    models.scope["proposal"] = FIRST
    pr = await stack.repo(files={PATH: REFUNDS}).open_pr({PATH: REFUNDS_FIXED})
    models.scope["proposal"] = SECOND
    await pr.push({PATH: REFUNDS_FIXED.replace("two weeks", "a month")})
    request = models.asked("scoper")[-1]
    assert FIX in section(request, "edit") and section(request, "earlier-proposal") is None
    assert await proposal(stack, pr) == SECOND

    await pr.comment("/panel --lite")
    assert FLAW in section(models.asked("scoper")[-1], "changes-since-merge")
