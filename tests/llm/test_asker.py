import asyncio
import json
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from app.llm import Asker, InMemoryLimit, InvalidAnswer, Model, Models, ModelSettings, NoAnswer, OverBudget
from app.sandbox.models import Failure, Raw
from tests.support.shelf import Shelf


async def until(condition):
    async with asyncio.timeout(10):
        while not condition():
            await asyncio.sleep(0.002)


def test_unfiltered_text_cannot_be_asked(question):
    with pytest.raises(TypeError, match="privacy filter"):
        replace(question(), task="raw")


@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        ({}, "ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY"),
        ({"model_standard": "openai:gpt-6-luna"}, "set OPENAI_API_KEY"),
        ({"model_standard": "local:qwen"}, "set PLAN_PANEL_LOCAL_URL"),
        ({"local_url": "http://127.0.0.1:1"}, "set PLAN_PANEL_MODEL_STANDARD"),
    ],
)
async def test_with_no_model_the_variables_to_set_are_named(settings, fix, question, budget):
    with pytest.raises(NoAnswer, match=fix) as raised:
        await Asker(Models(ModelSettings(**settings)), budget).ask(question())
    assert raised.value.kind == "no_model"


async def test_another_vendor_stands_in_during_an_outage(connect, question, server):
    server.down = {"anthropic"}
    assert (await connect("anthropic", "openai").answer(question())).model == Model("openai", "gpt-6.2-sol")


@pytest.mark.parametrize("pin", [{"vendor": "google"}, {"model": Model("gemini", "gemini-4-neon")}])
async def test_a_pinned_question_stays_with_its_vendor(pin, connect, question, server):
    server.down = {"gemini"}
    with pytest.raises(NoAnswer):
        await connect("anthropic", "gemini").ask(question(**pin))
    assert {request.provider for request in server.requests} == {"gemini"}


async def test_a_long_retry_after_is_not_waited_for(connect, question, server, script, good):
    script(Failure(429, retry_after=3600), good)
    await connect("anthropic", "openai").ask(question())
    assert [request.provider for request in server.requests] == ["anthropic", "openai"]


async def test_a_failed_check_gets_one_repair_from_each_model(connect, question, server):
    def check(opinion):
        raise InvalidAnswer("F3 was skipped")

    with pytest.raises(NoAnswer, match="F3 was skipped") as raised:
        await connect("anthropic", "openai").ask(question(check=check))
    assert raised.value.kind == "invalid"
    told = [(request.provider, "F3 was skipped" in request.task) for request in server.requests]
    assert told == [("anthropic", False), ("anthropic", True), ("openai", False), ("openai", True)]


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"note": "no " * 3000}, "repeated"), ({"note": "x" * 60_001}, "60,000"), ({"confidence": 7}, "confidence")],
)
async def test_runaway_text_and_broken_bounds_are_invalid(change, reason, connect, question, script, good):
    script(good | change)
    with pytest.raises(NoAnswer, match=reason):
        await connect().ask(question(max_tokens=20_000))


async def test_an_answer_that_ran_out_of_room_gets_more(connect, question, server):
    await connect().ask(question(max_tokens=100))
    assert [request.max_tokens for request in server.requests] == [100, 200]


async def test_enum_case_is_forgiven_and_prose_is_left_alone(connect, question, script):
    script(Raw(json.dumps({"severity": "CRITICAL", "note": "Warning", "confidence": 1})))
    opinion = await connect().ask(question())
    assert (opinion.severity, opinion.note) == ("critical", "Warning")


async def test_a_saved_answer_is_replayed_for_free_unless_salted(connect, question, server):
    shelf = Shelf()
    first = await connect(saved=shelf).answer(question())

    resumed = connect(saved=shelf, budget=InMemoryLimit(0, "nothing"))
    assert await resumed.answer(question()) == first
    assert (resumed.cost_usd, resumed.calls[0].replayed, len(server.requests)) == (0, True, 1)

    await connect(saved=shelf, salt="run 2").ask(question())
    await connect(saved=shelf).ask(question("Something else."))
    assert len(server.requests) == 3


async def test_a_saved_answer_that_no_longer_passes_is_asked_again(connect, question, script, good):
    def only_warnings(opinion):
        if opinion.severity != "warning":
            raise InvalidAnswer("too harsh")

    script(good, good | {"severity": "warning"})
    asker = connect(saved=Shelf())
    await asker.ask(question())
    assert (await asker.ask(question(check=only_warnings))).severity == "warning"


async def test_a_paid_answer_is_saved_though_the_run_is_cancelled(connect, question, budget):
    class CancellingShelf(Shelf):
        async def put(self, key, value):
            run.cancel()
            await asyncio.sleep(0.01)
            await super().put(key, value)

    shelf = CancellingShelf()
    run = asyncio.create_task(connect(saved=shelf).ask(question()))
    with pytest.raises(asyncio.CancelledError):
        await run
    assert (len(shelf), budget.reserved_usd) == (1, 0)


async def test_a_cancelled_call_is_settled_and_frees_those_waiting_for_it(connect, question, server, budget):
    server.first_token = 60
    asker = connect()
    first = asyncio.create_task(asker.ask(question(cache=True)))
    second = asyncio.create_task(asker.ask(question("Another role.", cache=True)))
    await until(lambda: server.requests)
    assert budget.reserved_usd > 0

    server.first_token = 0
    first.cancel()
    await second
    assert [call.outcome for call in asker.calls] == ["cancelled", "ok"]
    assert budget.reserved_usd == pytest.approx(0)


async def test_no_call_is_made_that_the_budget_could_not_cover(connect, question, server):
    with pytest.raises(OverBudget, match=r"\$0.05 limit \(one run\)") as raised:
        await connect("anthropic", "openai", budget=InMemoryLimit(0.05, "one run")).ask(question())
    assert (raised.value.kind, server.requests) == ("budget", [])


async def test_slots_cap_the_calls_in_flight(connect, question, server):
    server.latency = 0.02
    slots = {"anthropic": asyncio.Semaphore(2)}
    asker = connect(slots=slots.__getitem__)
    await asyncio.gather(*(asker.ask(question()) for _ in range(6)))
    assert server.peak["anthropic"] <= 2
    assert len(server.requests) == 6


async def test_an_error_from_the_slots_passes_through(connect, question, budget):
    @asynccontextmanager
    async def broken(provider):
        raise TimeoutError("the store is away")
        yield

    asker = connect(slots=broken)
    with pytest.raises(TimeoutError, match="the store is away"):
        await asker.ask(question())
    assert (asker.calls, budget.reserved_usd, budget.spent_usd) == ([], 0, 0)


async def test_an_answer_saved_during_the_wait_for_a_slot_is_not_bought_again(connect, question, server, budget):
    shelf, slot = Shelf(), asyncio.Semaphore(0)
    late = connect(saved=shelf, slots=lambda _: slot)
    waiting = asyncio.create_task(late.ask(question()))
    await until(lambda: budget.reserved_usd)
    bought = await connect(saved=shelf).ask(question())
    slot.release()

    assert await waiting == bought
    assert (len(server.requests), [call.replayed for call in late.calls], late.cost_usd) == (1, [True], 0)
    assert budget.reserved_usd == pytest.approx(0)
