"""Every provider, through its real SDK, against the stand-in."""

import asyncio
import json
import re

import pytest

from app.llm import NoAnswer
from app.sandbox.models import CutOff, Failure, Raw, Refusal

LONG_PLAN = "Refunds are retried until they succeed. " * 650
HOSTED = ["anthropic", "openai", "gemini"]


async def test_a_question_gets_a_typed_answer_and_its_true_cost(provider, connect, question, server, budget, good):
    asker = connect(provider)
    answered = await asker.answer(question())

    [request], [call] = server.requests, asker.calls
    assert answered.value.model_dump() == good == json.loads(call.answer)
    assert str(answered.model) == call.model == f"{provider}:{request.model}"
    assert request.system.startswith("You review plans.")
    assert (request.prefix, request.task, request.schema_title) == ("The plan.", "Review it.", "Opinion")
    assert request.effort == (None if provider == "local" else "medium")
    assert (call.input_tokens, call.output_tokens) == (request.usage.input, request.usage.output)
    assert asker.cost_usd == budget.spent_usd == request.usd
    assert (request.usd == 0) == (provider == "local")


async def test_the_prefix_may_be_empty(provider, connect, question, server):
    await connect(provider).ask(question(prefix="", cache=True))
    assert server.requests[0].blocks == ["Review it."]


@pytest.mark.parametrize(
    ("bad", "reason"),
    [(Raw("Looks fine!"), "JSON"), (CutOff('{"severity": "cri'), "cut off"), (Refusal(), "declined")],
)
async def test_a_bad_answer_is_repaired_once(provider, bad, reason, connect, question, server, script, good):
    script(bad, good)
    asker = connect(provider)
    await asker.ask(question())

    assert reason in server.requests[1].task
    assert [call.outcome for call in asker.calls] == ["invalid", "ok"]
    assert asker.cost_usd == pytest.approx(sum(request.usd for request in server.requests))


async def test_passing_errors_are_retried(provider, connect, question, script, good):
    script(Failure(429, retry_after=0), Failure(500), good)
    asker = connect(provider)
    await asker.ask(question())
    assert [(call.outcome, call.usd) for call in asker.calls[:2]] == [("outage", 0)] * 2


async def test_a_stream_that_breaks_is_billed_and_retried(provider, connect, question, server, good):
    async def break_the_first(request):
        if len(server.requests) > 1:
            return good
        while not request.usage.input:
            await asyncio.sleep(0.005)
        return Failure(500)

    server.responder = break_the_first
    asker = connect(provider)
    await asker.ask(question())
    assert [call.outcome for call in asker.calls] == ["outage", "ok"]
    assert asker.calls[0].input_tokens > 0


async def test_an_outage_gets_three_attempts_and_no_more(provider, connect, question, server):
    server.down = {provider}
    with pytest.raises(NoAnswer, match="unavailable") as raised:
        await connect(provider).ask(question())
    assert (raised.value.kind, raised.value.role, len(server.requests)) == ("outage", "qa", 3)


async def test_a_call_that_hangs_times_out_and_hangs_up(provider, connect, question, server):
    server.latency, server.first_token = 60, 0
    with pytest.raises(NoAnswer, match=r"nothing arrived.*PLAN_PANEL_MODEL_TIMEOUT"):
        await connect(provider, PLAN_PANEL_MODEL_TIMEOUT="0.1").ask(question())
    async with asyncio.timeout(10):
        while server.in_flight[provider]:
            await asyncio.sleep(0.005)
    assert not any(request.completed for request in server.requests)


@pytest.mark.parametrize(
    "cut", [b"", b"HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\ndata: {", b"HTTP/1.1 200 OK\r\n\r\n<p>"]
)
async def test_a_dropped_connection_is_an_outage_that_shows_no_url(provider, cut, connect, question, server):
    async def drop(reader, writer):
        await reader.read(65536)
        writer.write(cut)
        writer.close()

    async with await asyncio.start_server(drop, "127.0.0.1") as broken:
        server.url = f"http://me:hunter2@127.0.0.1:{broken.sockets[0].getsockname()[1]}"
        with pytest.raises(NoAnswer) as raised:
            await connect(provider).ask(question())
    assert raised.value.kind == "outage"
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("provider", HOSTED)
async def test_a_bad_key_names_its_variable_and_not_itself(provider, connect, question):
    variable = f"{provider.upper()}_API_KEY"
    asker = connect(provider, **{variable: "mistyped"})
    with pytest.raises(NoAnswer, match=variable) as raised:
        await asker.ask(question())
    assert (raised.value.kind, len(asker.calls)) == ("credentials", 1)
    assert "mistyped" not in str(raised.value)


@pytest.mark.parametrize("provider", HOSTED)
async def test_a_retired_model_names_the_setting(provider, connect, question):
    with pytest.raises(NoAnswer, match=r"retired.*PLAN_PANEL_MODEL_STANDARD") as raised:
        await connect(provider, PLAN_PANEL_MODEL_STANDARD=f"{provider}:bygone").ask(question())
    assert raised.value.kind == "rejected"


@pytest.mark.parametrize("provider", HOSTED)
async def test_a_panel_writes_the_cache_once_and_still_runs_side_by_side(provider, connect, question, server, good):
    all_arrived = asyncio.Barrier(5)

    async def answer_together(request):
        await all_arrived.wait()
        return good

    server.responder = answer_together
    asker = connect(provider)
    await asyncio.gather(*(asker.ask(question(f"Be role {n}.", LONG_PLAN, cache=True)) for n in range(5)))

    assert [request.usage.cache_read > 0 for request in server.requests] == [False, True, True, True, True]
    assert asker.cost_usd == pytest.approx(sum(request.usd for request in server.requests))
    assert sum(r.input_usd for r in server.requests) < 0.45 * sum(r.uncached_input_usd for r in server.requests)


@pytest.mark.parametrize("provider", HOSTED)
async def test_a_lone_question_pays_for_no_cache_write(provider, connect, question, server):
    await connect(provider).ask(question(prefix=LONG_PLAN))
    assert server.requests[0].usage.cache_write == 0


async def test_a_local_server_never_gets_the_openai_key(connect, question, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", server.env("openai")["OPENAI_API_KEY"])
    asker = connect("local", "openai", PLAN_PANEL_LOCAL_URL=server.url)
    assert (await asker.answer(question())).model.provider == "local"


async def test_a_server_that_drops_each_connection_after_one_stream_loses_no_call(connect, question, server, good):
    chunk = {"choices": [{"delta": {"content": json.dumps(good)}, "finish_reason": "stop"}]}
    events = f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode()

    async def answer_once(reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(re.search(rb"content-length: (\d+)", head.lower())[1]))
        writer.write(b"HTTP/1.1 200 OK\r\ncontent-length: %d\r\n\r\n%s" % (len(events), events))
        await reader.read(1)
        writer.close()

    async with await asyncio.start_server(answer_once, "127.0.0.1") as llama:
        server.url = f"http://127.0.0.1:{llama.sockets[0].getsockname()[1]}"
        asker = connect("local")
        for task in ("One.", "Two."):
            await asker.ask(question(task))
    assert [call.outcome for call in asker.calls] == ["ok", "ok"]
