"""What an outage costs when calls break after the provider has begun to bill them."""

import asyncio

import pytest

from app.llm import NoAnswer
from app.sandbox.models import Failure, Raw
from app.store.ledgers import refresh_job
from tests.support.plans import PATH, REFUNDS, variant
from tests.support.script import role_of
from tests.support.stack import until

LONG_PLAN = "Refunds are retried until they succeed. " * 650
LARGE_PLAN = REFUNDS + "".join(f"\nStep {n} moves one more merchant to the new ledger.\n" for n in range(1900))


def is_long(request):
    return len(request.text) > 1000


async def break_mid_stream(request):
    await until(lambda: request.usage.input)
    return Failure(529)


def breaks(models, condition):
    """Calls that meet the condition break once they are billed. The rest follow the script."""
    models.server.responder = lambda request: break_mid_stream(request) if condition(request) else models(request)


async def timer_fires(stack, pr, times=1):
    for _ in range(times):
        await stack.store.queue.add(refresh_job((await stack.ledger(pr)).address))
        await stack.settle()


def lost_and_answered(models):
    """USD for broken calls and probes, and for the answers that make up the review."""
    answered = sum(request.usd for request in models.requests if request.completed and is_long(request))
    return sum(request.usd for request in models.requests) - answered, answered


@pytest.mark.parametrize("providers", [["anthropic"], ["anthropic", "openai", "gemini"]])
@pytest.mark.parametrize("failing", ["judge", "every role"])
async def test_e13_a_long_outage_costs_less_than_a_review_and_ends_by_itself(idle_stack, providers, failing):
    stack, models = idle_stack, idle_stack.models
    await stack.start(providers)
    breaks(models, lambda request: failing in (role_of(request), "every role"))
    pr = await stack.repo().open_pr({PATH: LARGE_PLAN})
    await timer_fires(stack, pr, times=3)
    assert "resumes by itself" in pr.check.summary

    await stack.start(providers)  # what was lost is not forgotten with the process
    await timer_fires(stack, pr)
    models.server.responder = models
    await timer_fires(stack, pr)
    lost, review = lost_and_answered(models)
    assert pr.check.conclusion == "success"
    assert 0 < lost < review


async def test_e13_the_real_timer_resumes_the_review(idle_stack):
    stack, models = idle_stack, idle_stack.models
    await stack.start(PLAN_PANEL_RETRY_SECONDS="0.05")
    breaks(models, lambda request: role_of(request) == "judge")
    pr = stack.repo().raw.open_pr({PATH: REFUNDS})
    await until(lambda: len(models.asked("judge")) >= 4)
    models.server.responder = models
    await until(lambda: pr.check.conclusion == "success")
    assert [request.completed for request in models.asked("judge") if is_long(request)] == [False, True]


async def test_e13_when_only_long_calls_break_it_stops_and_says_how_to_go_on(stack, repo, models):
    breaks(models, lambda request: role_of(request) == "judge" and is_long(request))
    pr = await repo.open_pr({PATH: LARGE_PLAN})
    asked, spent_unasked = len(models.requests), sum(request.usd for request in models.requests)
    await timer_fires(stack, pr, times=2)
    assert (len(models.requests), pr.check.conclusion) == (asked, "action_required")
    assert "paid for twice" in pr.check.summary
    assert "Comment `/panel` to try again" in pr.check.summary

    models.server.responder = models
    await pr.comment("/panel")
    _, review = lost_and_answered(models)
    assert (pr.check.conclusion, models.roles_asked(since=asked)) == ("success", ["judge"])
    assert spent_unasked < 2 * review


async def test_e13_the_limit_holds_across_runs_and_a_new_text_starts_afresh(stack, repo, models):
    breaks(models, lambda request: role_of(request) == "judge")
    pr = await repo.open_pr({PATH: REFUNDS})
    breaks(models, lambda request: role_of(request) == "judge" and is_long(request))
    await timer_fires(stack, pr, times=3)
    assert sum(map(is_long, models.asked("judge"))) == 2

    models.server.responder = models
    await pr.push({PATH: variant(1)})
    assert pr.check.conclusion == "success"


async def test_e13_invalid_answers_are_not_bought_again_while_a_fallback_is_down(idle_stack):
    stack, models = idle_stack, idle_stack.models
    await stack.start(["anthropic", "openai"])
    models.answers("judge", lambda request: Raw("Fine!") if request.provider == "anthropic" else None)
    models.server.down = {"openai"}
    pr = await stack.repo().open_pr({PATH: REFUNDS})
    await timer_fires(stack, pr, times=2)
    models.server.down = set()
    await timer_fires(stack, pr)
    assert pr.check.conclusion == "success"
    assert [request.provider for request in models.asked("judge")].count("anthropic") == 2


@pytest.mark.parametrize("provider", ["anthropic", "openai", "gemini"])
async def test_e13_one_broken_stream_is_repeated_at_once_after_a_probe(provider, connect, question, server, good):
    def answer(request):
        if len(server.requests) == 1:
            return break_mid_stream(request)
        return good if is_long(request) else {"ready": True}

    server.responder = answer
    asker = connect(provider)
    await asker.ask(question(prefix=LONG_PLAN))
    assert list(map(is_long, server.requests)) == [True, False, True]
    assert 0 < asker.calls[1].usd < asker.calls[0].usd / 50


async def test_e13_the_repeat_goes_to_a_fallback_that_works(connect, question, server, good):
    def answer(request):
        if not is_long(request):
            return {"ready": True}
        return break_mid_stream(request) if request.provider == "anthropic" else good

    server.responder = answer
    await connect("anthropic", "openai").ask(question(prefix=LONG_PLAN))
    assert [request.provider for request in server.requests if is_long(request)] == ["anthropic", "openai"]


@pytest.mark.parametrize("first_token", [0, 60])
async def test_e13_a_timeout_is_a_lost_call_even_if_nothing_arrived(first_token, connect, question, server):
    server.responder, server.first_token = lambda request: asyncio.Event().wait(), first_token
    asker = connect(PLAN_PANEL_MODEL_TIMEOUT="0.2")
    with pytest.raises(NoAnswer, match="PLAN_PANEL_MODEL_TIMEOUT"):
        await asker.ask(question(prefix=LONG_PLAN))
    assert len(asker.calls) == 2
    assert sum(map(is_long, server.requests)) <= 1


async def test_e13_a_repair_that_is_never_let_through_does_not_buy_first_answers_for_ever(connect, question, server):
    server.responder = lambda request: Failure(429) if "not accepted" in request.task else Raw("Fine!")
    asker = connect()
    for _ in range(4):
        with pytest.raises(NoAnswer):
            await asker.ask(question(prefix=LONG_PLAN))
    assert sum(request.completed and is_long(request) for request in server.requests) == 2


async def test_e13_questions_that_wait_together_share_a_probe(connect, question, server):
    server.responder = break_mid_stream
    asker = connect()
    with pytest.raises(NoAnswer):
        await asker.ask(question(prefix=LONG_PLAN))
    server.requests.clear()
    asking = [asker.ask(question(f"Be role {n}.", LONG_PLAN)) for n in range(5)]
    failures = await asyncio.gather(*asking, return_exceptions=True)
    assert [failure.kind for failure in failures] == ["outage"] * 5
    assert list(map(is_long, server.requests)) == [False]


async def test_a_local_server_costs_nothing_so_it_is_never_given_up_on(connect, question, server, good):
    server.responder = lambda request: break_mid_stream(request) if len(server.requests) < 3 else good
    assert (await connect("local").ask(question())).severity == "critical"


def test_e13_waits_are_hourly_for_a_day_and_ten_years_take_few_probes():
    from app.commands.review.job.resuming import seconds_to_resume
    from app.ledger.causes import Cause
    from app.ledger.plans import Plan

    plans = [Plan(path=PATH, version="1", cause=Cause(kind="outage"), retries=n) for n in range(1, 76)]
    waits = [seconds_to_resume(plan, 60) for plan in plans]
    assert (waits[:3], max(waits[:30])) == ([60, 120, 240], 3600)
    assert sum(waits) > 10 * 365 * 24 * 3600
