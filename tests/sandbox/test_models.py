"""The model stand-in, as the providers' own SDKs see it."""

import asyncio
import json

import anthropic
import openai
import pytest
from google import genai

from app.sandbox.models import Failure
from tests.support.providers import ProviderServer

SCHEMA = {
    "type": "object",
    "properties": {"ok": {"type": "boolean"}},
    "required": ["ok"],
    "additionalProperties": False,
}
LONG = "A long plan. " * 400


@pytest.fixture
async def server():
    async with ProviderServer.running(lambda request: {"ok": True}) as server:
        yield server


@pytest.fixture
async def claude(server):
    key = server.env()["ANTHROPIC_API_KEY"]
    async with anthropic.AsyncAnthropic(api_key=key, base_url=server.url, max_retries=0) as client:
        yield client.messages


@pytest.fixture
async def gpt(server):
    env = server.env("openai")
    async with openai.AsyncOpenAI(api_key=env["OPENAI_API_KEY"], base_url=env["OPENAI_BASE_URL"]) as client:
        yield client


def message(prefix=LONG, schema=SCHEMA, effort="low", **changes):
    content = [{"type": "text", "text": prefix, "cache_control": {"type": "ephemeral"}}, {"type": "text", "text": "Go"}]
    return {
        "model": "claude-sonnet-5-6",
        "max_tokens": 100,
        "messages": [{"role": "user", "content": content}],
        "output_config": {"effort": effort, "format": {"type": "json_schema", "schema": schema}},
    } | changes


async def test_anthropics_stream_adds_up_to_its_plain_reply(claude):
    plain = await claude.create(**message("Short."))
    async with claude.stream(**message("Short.")) as stream:
        streamed = await stream.get_final_message()
    assert plain.content[-1].text == streamed.content[-1].text == '{"ok": true}'
    assert plain.usage.output_tokens == streamed.usage.output_tokens > 0


async def test_the_other_formats_answer_without_streaming(server, gpt):
    response = await gpt.responses.create(model="gpt-6-luna", input="Go", store=False)
    chat = await gpt.with_options(api_key="none").chat.completions.create(
        model="any", messages=[{"role": "user", "content": "Go"}]
    )
    key = server.env("gemini")["GEMINI_API_KEY"]
    async with genai.Client(api_key=key, http_options={"base_url": server.url}).aio as google:
        content = await google.models.generate_content(model="gemini-helium", contents="Go")
    texts = [response.output_text, chat.choices[0].message.content, content.text]
    assert list(map(json.loads, texts)) == [{"ok": True}] * 3


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        ({"extra_body": {"temperature": 0}}, "temperature"),
        ({"thinking": {"type": "disabled"}}, "thinking"),
        ({"prefix": " "}, "non-empty"),
        ({"schema": SCHEMA | {"additionalProperties": True}}, "additionalProperties"),
        ({"schema": SCHEMA | {"properties": {"ok": {"type": "integer", "minimum": 0}}}}, "minimum"),
        ({"schema": SCHEMA | {"properties": {"ok": {"$ref": "#"}}}}, "recursive"),
    ],
)
async def test_what_anthropic_rejects_is_rejected(mistake, named, server, claude):
    with pytest.raises(anthropic.BadRequestError, match=named):
        await claude.create(**message(**mistake))
    assert named in server.errors[0]


async def test_a_scripted_answer_that_breaks_the_schema_is_a_loud_error(server, claude):
    server.responder = lambda request: {"ok": "yes"}
    with pytest.raises(anthropic.BadRequestError):
        await claude.create(**message())
    assert "$.ok is not of type boolean" in server.errors[0]


async def test_a_failure_carries_its_retry_after_and_costs_nothing(server, claude):
    server.responder = lambda request: Failure(429, retry_after=7)
    with pytest.raises(anthropic.RateLimitError) as raised:
        await claude.create(**message())
    assert (raised.value.response.headers["retry-after"], server.requests[0].usd) == ("7", 0)


async def test_max_tokens_cuts_the_answer_off(claude):
    reply = await claude.create(**message(max_tokens=1))
    assert (reply.stop_reason, reply.content[-1].text) == ("max_tokens", '{"ok')


async def test_the_cache_needs_the_same_long_prefix_schema_and_effort(server, claude):
    for change in ({}, {}, {"effort": "high"}, {"schema": SCHEMA | {"title": "Other"}}, {"prefix": "Short."}):
        await claude.create(**message(**change))
    used = [(request.usage.cache_write > 0, request.usage.cache_read > 0) for request in server.requests]
    assert used == [(True, False), (False, True), (True, False), (True, False), (False, False)]
    written, read = server.requests[:2]
    assert read.input_usd < read.uncached_input_usd < written.input_usd < written.usd


async def test_the_cache_is_unreadable_until_the_first_response_starts(server, claude):
    server.first_token = 60
    first = asyncio.create_task(claude.create(**message()))
    while not server.requests:
        await asyncio.sleep(0.002)
    server.first_token = 0
    second = await claude.create(**message())
    first.cancel()
    assert (second.usage.cache_read_input_tokens, server.peak["anthropic"]) == (0, 2)


async def test_openai_bills_a_cache_write_unless_told_not_to(server, gpt):
    await gpt.responses.create(model="gpt-6-luna", input=LONG, store=False, prompt_cache_options={"mode": "explicit"})
    await gpt.responses.create(model="gpt-6-luna", input=LONG, store=False)
    assert [request.usage.cache_write > 0 for request in server.requests] == [False, True]
