"""Several people's runs wait for answers at once."""

import json

import pytest

from app.store.keys import repo_key
from tests.support.drafting import TASK, asks_first
from tests.support.script import section

OTHER_TASK = "Let merchants dispute chargebacks"


@pytest.fixture
async def pr(repo, models):
    """The maintainer's draft waits for an answer."""
    asks_first(models, "How long are records kept?")
    pr = await repo.open_pr({"src/a.py": "pass\n"})
    await pr.comment(f"/panel --from-task {TASK}")
    return pr


def answered(models):
    """The task and the answer that the planner was given, each time that it had one."""
    asked = [request.text for request in models.asked("planner") if section(request, "answers")]
    return sorted(
        (task, answer)
        for text in asked
        for task in (TASK, OTHER_TASK)
        for answer in ("Seven years", "Two years")
        if task in text and answer in text
    )


BOTH = [(OTHER_TASK, "Two years"), (TASK, "Seven years")]


@pytest.mark.parametrize("command", ["/challenge", "/panel"])
async def test_e16_each_answer_continues_its_writers_own_run(stack, pr, models, command):
    await pr.comment(f"{command} --from-task {OTHER_TASK}", by="second")
    await pr.comment("Seven years")
    await pr.comment("Two years", by="second")
    assert answered(models) == BOTH
    assert (await stack.ledger(pr)).waiting_runs == []


async def test_e16_an_answer_counts_while_another_persons_draft_runs(stack, pr, models):
    await pr.comment(f"/panel --from-task {OTHER_TASK}", by="second")
    models.hold()
    await pr.comment("Seven years")
    await pr.comment("Two years", by="second")
    models.release()
    await stack.settle()
    assert answered(models) == BOTH


async def test_e16_one_persons_two_runs_are_answered_newest_first(pr, models):
    await pr.comment(f"/challenge --from-task {OTHER_TASK}")
    await pr.comment("Two years")
    await pr.comment("Seven years")
    assert answered(models) == BOTH


async def test_e16_cancelling_ones_own_run_leaves_anothers_waiting(pr, models):
    await pr.comment(f"/challenge --from-task {OTHER_TASK}", by="second")
    await pr.comment("/panel cancel", by="second")
    await pr.comment("Two years", by="second")
    await pr.comment("Seven years")
    assert answered(models) == [(TASK, "Seven years")]


async def test_e16_a_ledger_stored_with_a_single_waiting_run_goes_on(stack, pr, models):
    redis, key = stack.connection.redis, repo_key(pr.repo.id, "ledger", str(pr.number))
    stored = (await stack.ledger(pr)).model_dump(mode="json")
    [waiting] = stored.pop("waiting_runs")
    args = {name: waiting["request"][name] for name in ("text", "asked", "answers")}
    stored["waiting"] = {"kind": "draft", "sender": waiting["sender"], "args": args | {"estimate": False}}
    await redis.hset(key, "ledger", json.dumps(stored))
    await pr.comment(f"/challenge --from-task {OTHER_TASK}", by="second")
    await pr.comment("Seven years")
    assert answered(models) == [(TASK, "Seven years")]
