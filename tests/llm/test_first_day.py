"""Settings as people write them, and what answers at the addresses that they give."""

import json
from contextlib import asynccontextmanager

import pytest
from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from app.llm import Model, Models, ModelSettings, NoAnswer
from app.llm.misspellings import misspellings
from app.llm.prices import TokenUsage
from app.llm.providers.faults import read_error
from app.sandbox.models import Failure
from app.sandbox.models.wire import KEY
from app.sandbox.server import serving
from app.settings import Settings
from tests.support.plans import REFUNDS
from tests.support.providers.clouds import AWS_KEY_ID
from tests.support.providers.errors import anthropic, aws, google, openai

NOWHERE = "http://127.0.0.1:1"
MILLION_EACH_WAY = TokenUsage(1_000_000, output_tokens=1_000_000)


def models(**settings):
    return Models(ModelSettings(**settings))


@asynccontextmanager
async def answering(respond):
    """A server that answers by `respond(request, body)`. Yields its URL and the requests that it got."""
    requests = []

    async def app(scope, receive, send):
        requests.append(request := Request(scope, receive))
        await respond(request, await request.json())(scope, receive, send)

    async with serving(app) as url:
        yield url, requests


def stream(*events, media_type="text/event-stream"):
    return Response("".join(f"data: {json.dumps(event)}\n\n" for event in events), media_type=media_type)


def delta(content, finish=None):
    return {"choices": [{"delta": {"content": content}, "finish_reason": finish}]}


@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        (anthropic(400, "invalid_request_error", "This organization has been disabled."), "account_disabled"),
        (anthropic(403, "forbidden", "Request not allowed"), "country"),
        (anthropic(404, "not_found_error", "Not found"), "wrong_address"),
        (anthropic(404, "not_found_error", "model: claude-1"), "unknown_model"),
        (openai(429, "billing_not_active", "No."), "no_credit"),
        (openai(401, "account_deactivated", "No."), "account_disabled"),
        (openai(401, "ip_not_authorized", "No."), "network"),
        (openai(401, None, "Missing scopes: api.responses.write."), "no_permission"),
        (openai(403, "unsupported_country_region_territory", "No."), "country"),
        (openai(403, "403", "Access denied due to Virtual Network/Firewall rules."), "network"),
        (openai(403, 403, "That model requires moderation."), "filtered"),
        (openai(401, "401", "No.", "key_model_access_denied"), "gated"),
        (openai(404, "DeploymentNotFound", "No."), "no_deployment"),
        (openai(200, "too_many_requests", "No.", "too_many_requests"), "rate_limit"),
        (google(400, "FAILED_PRECONDITION", "User location is not supported for the API use."), "country"),
        (google(400, "FAILED_PRECONDITION", "It is not servable in region us-west1."), "wrong_region"),
        (google(403, "PERMISSION_DENIED", "No.", {"reason": "SERVICE_DISABLED"}), "api_disabled"),
        (aws(400, "ValidationException", "Invocation with on-demand throughput is not supported."), "needs_profile"),
        (aws(403, "AccessDeniedException", "User x is not authorized to perform: y"), "no_permission"),
        (aws(403, "AccessDeniedException", "Model access is denied due to INVALID_PAYMENT_INSTRUMENT"), "no_credit"),
        (Failure(403, body="<html>Blocked</html>"), "network"),
        (Failure(503, body="<html>The firewall is restarting</html>"), "outage"),
        (Failure(302, body=""), "wrong_address"),
    ],
)
def test_i1_a_refusal_that_is_not_about_the_key_is_not_blamed_on_it(failure, reason):
    assert read_error(failure.status, failure.headers, failure.body).reason == reason


def test_i1_a_code_that_is_only_a_number_is_named_in_a_stream():
    assert str(read_error(200, {}, {"code": 502, "message": "No."})) == "an error in the stream, 502"


async def test_i1_a_sign_in_page_is_no_outage(provider, connect, question, server):
    async with answering(lambda *_: HTMLResponse("<html>Sign in</html>")) as (server.url, requests):
        with pytest.raises(NoAnswer, match=r"is not its API.*check \w+_URL") as raised:
            await connect(provider).ask(question())
    assert (raised.value.kind, len(requests)) == ("access", 1)


async def test_i1_an_error_in_a_plain_200_is_read_and_an_echoed_key_is_hidden(connect, question, server):
    refusal = JSONResponse({"error": {"code": KEY, "message": "Insufficient credits."}})
    async with answering(lambda *_: refusal) as (server.url, requests):
        with pytest.raises(NoAnswer, match="out of credit") as raised:
            await connect("gateway").ask(question())
    assert (KEY in str(raised.value), len(requests)) == (False, 1)


@pytest.mark.parametrize(
    ("provider", "variable", "path"),
    [
        ("anthropic", "ANTHROPIC_BASE_URL", "/v1/"),
        ("foundry", "ANTHROPIC_FOUNDRY_BASE_URL", "/anthropic/v1/messages"),
        ("vertex-claude", "ANTHROPIC_VERTEX_BASE_URL", ""),
        ("openai", "OPENAI_BASE_URL", "/v1/responses"),
        ("gemini", "GOOGLE_GEMINI_BASE_URL", "/v1"),
        ("gateway", "PLAN_PANEL_GATEWAY_URL", "/gateway/v1/chat/completions?api-version=1"),
        ("local", "PLAN_PANEL_LOCAL_URL", "/api/chat"),
    ],
)
async def test_an_address_may_be_longer_or_shorter_than_the_sdk_takes(
    provider, variable, path, connect, question, server, google_sign_in
):
    assert (await connect(provider, **{variable: server.url + path}).ask(question())).severity == "critical"


async def test_azure_turns_to_its_versioned_api_where_v1_is_missing(connect, question, server, good):
    message = {"type": "message", "content": [{"type": "output_text", "text": json.dumps(good)}]}

    def respond(request, _):
        if request.url.path != "/openai/responses" or request.headers["api-key"] != KEY:
            return JSONResponse({"error": {"code": "404", "message": "Resource not found"}}, 404)
        return stream({"type": "response.completed", "response": {"output": [message]}})

    async with answering(respond) as (server.url, requests):
        asker = connect("azure", OPENAI_API_VERSION="2025-04-01-preview")
        await asker.ask(question())
        await asker.ask(question())
    assert [request.url.query for request in requests] == ["", *["api-version=2025-04-01-preview"] * 2]


async def test_i4_a_gateway_with_narrow_limits_and_its_own_ways(connect, question, server, good, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: private\nauthorization: Bearer private")

    def respond(_, body):
        if "stream_options" in body:
            return JSONResponse({"detail": [{"type": "extra_forbidden", "loc": ["body", "stream_options"]}]}, 422)
        if "response_format" in body:
            return JSONResponse({"error": {"message": "No endpoints found that can handle the parameters."}}, 404)
        if body["max_tokens"] > 8192:
            return JSONResponse({"error": {"message": "The valid range of max_tokens is [1, 8192]"}}, 400)
        parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": json.dumps(good)}]
        totals = {"choices": [], "usage": {"prompt_tokens": 90, "completion_tokens": 9}}
        return stream(delta(parts), totals, media_type="application/json")

    async with answering(respond) as (server.url, requests):
        assert (await connect("gateway").ask(question(max_tokens=12_000))).model_dump() == good
    assert requests[-1].headers["authorization"] == f"Bearer {KEY}"
    assert "private" not in str(requests[-1].headers)


async def test_quotes_carriage_returns_and_empty_variables_change_nothing(cli):
    cli.write({"plan.md": REFUNDS})
    signed = {"AWS_ACCESS_KEY_ID": AWS_KEY_ID, "AWS_SECRET_ACCESS_KEY": "made-up", "AWS_REGION": "eu-west-3"}
    env = {name: f'"{value}"\r' for name, value in (cli.models.server.env("bedrock") | signed).items()}
    result = await cli("review", "plan.md", "--lite", env=env | {"AWS_BEARER_TOKEN_BEDROCK": "", "AWS_PROFILE": ""})
    assert (result.status, {request.provider for request in cli.models.requests}) == (0, {"bedrock"})


@pytest.mark.parametrize(
    ("env", "status", "words"),
    [
        ({"PLAN_PANEL_CLOUD": "bedrock"}, 2, "did you mean PLAN_PANEL_CLOUDS?"),
        ({"PLAN_PANEL_MODEL": "local:qwen"}, 2, "did you mean PLAN_PANEL_MODEL_STANDARD?"),
        ({"PLAN_PANEL_LOCAL_URL": NOWHERE}, 3, "PLAN_PANEL_MODEL_STANDARD to local:MODEL"),
        ({"PLAN_PANEL_GATEWAY_URL": NOWHERE}, 3, "PLAN_PANEL_MODEL_STANDARD to gateway:MODEL"),
    ],
)
async def test_a_half_made_choice_sends_no_plan_to_a_vendor_that_has_a_key(env, status, words, cli):
    cli.write({"plan.md": REFUNDS})
    result = await cli("review", "plan.md", env=env)
    assert (result.status, cli.models.requests) == (status, [])
    assert words in " ".join(result.err.split())


def test_no_setting_and_nothing_that_kubernetes_sets_is_a_misspelling():
    fields = (Settings.model_fields | ModelSettings.model_fields).items()
    ours = [field.validation_alias or f"PLAN_PANEL_{name.upper()}" for name, field in fields]
    assert misspellings([*ours, "PLAN_PANEL_GATEWAY_PORT", "PLAN_PANEL_SERVICE_HOST", "PLAN_PANEL_PORT"]) == {}
    assert misspellings(["PLAN_PANEL_GATEWAY_API_KEY"]) == {"PLAN_PANEL_GATEWAY_API_KEY": "PLAN_PANEL_GATEWAY_KEY"}


@pytest.mark.parametrize("name", ["eu.anthropic.claude-sonnet-5-6", "arn:aws:bedrock:eu-west-1:1:inference-profile/a"])
def test_a_regional_model_keeps_every_tier_off_the_global_profiles(name):
    regional = models(clouds="bedrock", model_standard=f"bedrock:{name}")
    assert regional.chain("top") == regional.chain("small") == [Model("bedrock", name)]
    everywhere = models(clouds="bedrock", model_standard="bedrock:global.anthropic.claude-sonnet-5-5")
    assert everywhere.chain("top") == [Model.default("bedrock", "top")]


@pytest.mark.parametrize("rates", ["0.000003/0.000015", "0.003/0.015"])
def test_a_price_for_one_token_or_a_thousand_is_refused(rates):
    with pytest.raises(ValidationError, match="for a million tokens"):
        models(prices=f"gateway:a={rates}")


def test_a_price_holds_in_any_letter_case():
    assert models(prices="azure:Prod-GPT=3/15").price(Model("azure", "prod-gpt"), MILLION_EACH_WAY) == 18


def test_i4_a_model_that_is_listed_at_nothing_is_not_taken_to_be_free():
    priced = models()
    given_away = Model("vertex-gemini", "gemma-4-31b-it")
    top = Model.default("vertex-gemini", "top")
    assert priced.price(given_away, MILLION_EACH_WAY) == priced.price(top, MILLION_EACH_WAY)
    assert not priced.knows_price(given_away)
