"""A run that fails says so once, and neither a passing fault nor a merge costs a question its answer."""

import pytest

from app.publish.finalize_check import NAME
from tests.support.consulting import BUILT, PLAN, verifies
from tests.support.plans import PATH
from tests.support.shop import FILES
from tests.support.stack import until
from tests.support.talking import says

NO_CODE = "There is no code to check"


async def test_pushes_do_not_repeat_why_finalize_failed(repo, models):
    verifies(models)
    pr = await repo.open_pr({PATH: PLAN})
    await pr.comment("/finalize")
    await pr.push({PATH: f"{PLAN}\n"})
    assert [NO_CODE in each.body for each in pr.marked("result.")] == [True]
    assert pr.check_named(NAME).conclusion == "action_required"

    await pr.comment("/finalize")  # whoever asks is answered
    assert len(pr.marked("result.")) == 2

    await pr.push(BUILT)
    assert (pr.check_named(NAME).conclusion, "SHIP" in pr.last_word) == ("success", True)


async def test_a_failure_between_two_verdicts_is_not_left_as_the_last_word(repo, models, github):
    verifies(models)
    await repo.commit({PATH: PLAN})
    pr = await repo.open_pr(BUILT)
    await pr.comment(f"/finalize {PATH}")
    github.fail("*", r"\.git/", 429, times=1000)
    await pr.push({"shop/a.py": "A = 1\n"})
    github.faults.clear()
    await pr.push(dict.fromkeys([*BUILT, "shop/a.py"]) | {PATH: f"{PLAN}\n"})
    [failure] = pr.marked("result.")
    assert NO_CODE in failure.body  # the cause has changed, and the comment with it

    await pr.push(BUILT)
    assert "SHIP" in pr.last_word


@pytest.mark.parametrize(("status", "times"), [(502, 1), (503, 3)])
async def test_a_question_is_answered_though_the_first_fetches_fail(stack, github, models, status, times):
    says(models, "In `edit_user`.")
    pr = await stack.repo(files=FILES).open_pr({"src/new.py": "NEW = 1\n"})
    github.fail("*", r"\.git/", status, times=times)
    await pr.comment("@plan-panel Where is a user saved?")
    assert "edit_user" in pr.last_word
    assert sum(each.status == status for each in github.git_requests) == times


@pytest.mark.parametrize("ending", ["merge", "close"])
async def test_a_question_is_answered_though_the_pull_request_ends_meanwhile(stack, repo, models, ending):
    says(models, "In `edit_user`.")
    pr = await repo.open_pr({PATH: PLAN})
    models.hold("listener")
    await pr.comment("@plan-panel Where is a user saved?")
    await until(lambda: models.asked("listener"))
    await getattr(pr, ending)()
    models.release()
    await stack.settle()
    assert ["edit_user" in each.body for each in pr.marked("result.")] == [True]
