"""Each cloud and a keyed gateway, through its real SDK client, against the stand-in."""

import sys
from dataclasses import replace

import pytest
from pydantic import ValidationError

from app.deliberation.vendors import other_vendors
from app.llm import Image, Model, Models, ModelSettings, NoAnswer
from app.llm.prices import TokenUsage
from app.sandbox.models import Failure
from app.sandbox.models.wire import KEY
from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.providers import errors
from tests.support.providers.clouds import AWS_KEY_ID
from tests.support.script import blocker

CLOUDS = {
    "bedrock": "global.anthropic.claude-sonnet-5-6",
    "bedrock-mantle": "anthropic.claude-sonnet-5-6",
    "vertex-claude": "claude-sonnet-5-6",
    "vertex-gemini": "gemini-helium",
    "foundry": "claude-sonnet-5-6",
    "azure": "gpt-6.2-sol",
}
GATEWAY = {"gateway_url": "http://127.0.0.1:1", "gateway_key": "g"}
MILLION_EACH_WAY = TokenUsage(1_000_000, output_tokens=1_000_000)


def models(**settings):
    return Models(ModelSettings(**settings))


def names(chain):
    return list(map(str, chain))


@pytest.mark.parametrize("cloud", CLOUDS)
async def test_a_cloud_answers_at_its_own_price_after_a_broken_stream(
    cloud, connect, question, server, script, good, google_sign_in
):
    script(Failure(500, in_stream=True), good)
    asker = connect(cloud)
    answered = await asker.answer(question(images=(Image("image/png", b"\x89PNG"),)))

    assert (answered.model, answered.value.model_dump()) == (Model(cloud, CLOUDS[cloud]), good)
    assert [call.outcome for call in asker.calls] == ["outage", "ok"]
    assert asker.calls[1].usd == server.requests[1].usd > 0
    assert len(server.requests[1].images) == 1


async def test_bedrock_signs_with_aws_credentials(connect, question, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", AWS_KEY_ID)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up")
    asker = connect("bedrock", AWS_BEARER_TOKEN_BEDROCK="", AWS_REGION="us-west-2")  # The SDK keeps a session a region.
    assert (await asker.ask(question())).severity == "critical"


@pytest.mark.parametrize("suffix", ["/", "/openai/v1/", "/openai/responses?api-version=2025-04-01-preview"])
async def test_azure_takes_a_token_and_any_address_that_the_portal_shows(suffix, connect, question, server):
    account = {"AZURE_OPENAI_ENDPOINT": server.url + suffix, "AZURE_OPENAI_API_KEY": "", "AZURE_OPENAI_AD_TOKEN": KEY}
    assert (await connect("azure", **account).ask(question())).severity == "critical"


@pytest.mark.parametrize(
    ("provider", "variables", "kind", "fix"),
    [
        ("bedrock", {"AWS_BEARER_TOKEN_BEDROCK": ""}, "access", "set or renew the AWS credentials"),
        ("bedrock", {"AWS_BEARER_TOKEN_BEDROCK": "stale"}, "credentials", "check the AWS credentials"),
        ("bedrock", {"AWS_REGION": ""}, "access", "set AWS_REGION"),
        ("bedrock-mantle", {"AWS_REGION": "", "AWS_BEARER_TOKEN_BEDROCK": ""}, "access", "set AWS_REGION"),
        ("vertex-claude", {}, "access", "Application Default Credentials"),
        ("vertex-gemini", {}, "access", "Application Default Credentials"),
        ("vertex-claude", {"CLOUD_ML_REGION": ""}, "no_model", "set CLOUD_ML_REGION"),
        ("foundry", {"ANTHROPIC_FOUNDRY_API_KEY": "stale"}, "credentials", "check ANTHROPIC_FOUNDRY_API_KEY"),
        ("azure", {"AZURE_OPENAI_API_KEY": ""}, "no_model", "set AZURE_OPENAI_API_KEY or AZURE_OPENAI_AD_TOKEN"),
        ("gateway", {"PLAN_PANEL_GATEWAY_KEY": "stale"}, "credentials", "check PLAN_PANEL_GATEWAY_KEY"),
    ],
)
async def test_a_gap_in_the_set_up_is_named_and_no_other_key_is_used(
    provider, variables, kind, fix, connect, question, server
):
    asker = connect(provider, "openai", **variables)
    with pytest.raises(NoAnswer, match=fix) as raised:
        await asker.ask(question())
    assert (raised.value.kind, server.requests) == (kind, [])


async def test_without_the_bedrock_extra_the_service_starts_and_says_what_to_install(connect, question, monkeypatch):
    monkeypatch.setitem(sys.modules, "botocore.exceptions", None)
    asker = connect("bedrock")
    asker.models.preload()
    with pytest.raises(NoAnswer, match=r"plan-panel\[bedrock\]"):
        await asker.ask(question())


async def test_credentials_that_lie_about_send_nothing_anywhere(connect, question, server, google_sign_in):
    asker = connect(*CLOUDS, PLAN_PANEL_CLOUDS="")
    for pin in [{}, {"vendor": "anthropic"}, {"model": Model("bedrock", CLOUDS["bedrock"])}]:
        with pytest.raises(NoAnswer, match="set up"):
            await asker.ask(question(**pin))
    assert (asker.models.vendors, server.requests) == ([], [])


def test_another_programs_cloud_variable_matters_only_once_a_cloud_is_chosen(monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", "my resource")
    assert models(anthropic_api_key="a").vendors == ["anthropic"]
    with pytest.raises(ValidationError, match="AZURE_OPENAI_ENDPOINT"):
        models(clouds="Azure")


def test_a_model_named_in_one_region_serves_every_tier():
    regional = "bedrock:eu.anthropic.claude-sonnet-5-6"
    chosen = models(model_standard=regional, anthropic_api_key="a")
    assert names(chosen.chain("top")) == names(chosen.chain("top", "anthropic")) == [regional]


def test_claude_by_another_route_is_no_second_opinion_on_claude():
    routes = {"clouds": "bedrock", "anthropic_api_key": "a", "model_small": "gateway:anthropic/claude-haiku-5-5"}
    assert other_vendors(models(**routes, **GATEWAY)) == []
    two = models(clouds="bedrock, vertex-gemini", google_project="p")
    assert other_vendors(two) == ["gemini"]
    assert names(two.chain("top", "gemini")) == ["vertex-gemini:gemini-4-carbon"]


@pytest.mark.parametrize(
    ("model", "like", "factor"),
    [
        ("bedrock:us.anthropic.claude-sonnet-5-6", "anthropic:claude-sonnet-5-6", 1.1),
        ("gateway:anthropic/claude-sonnet-5-6", "anthropic:claude-sonnet-5-6", 1),
        ("azure:my-deployment", "openai:gpt-6.3-astra", 1),
        ("gateway:house-blend", "openai:gpt-6.3-astra", 1),
    ],
)
def test_i4_each_route_has_its_price_and_an_unknown_model_the_dearest(model, like, factor):
    priced = models(**GATEWAY)
    expected = factor * priced.price(Model.parse(like), MILLION_EACH_WAY)
    assert priced.price(Model.parse(model), MILLION_EACH_WAY) == pytest.approx(expected) != 0


def test_the_operator_prices_any_model():
    priced = models(prices="gateway:house/blend:v2 = $3/$15/0.3, local:qwen=0.5/1,", **GATEWAY)
    half_cached = replace(MILLION_EACH_WAY, cached_tokens=500_000)
    assert priced.price(Model("gateway", "house/blend:v2"), half_cached) == pytest.approx(16.65)
    assert priced.price(Model("local", "qwen"), half_cached) == pytest.approx(1.5)


@pytest.mark.parametrize("text", ["gateway:a", "gateway:a=3", "gateway:a=-1/2", "gateway:a=nan/2", "gateway:a=0,5/1"])
def test_a_bad_price_shows_the_form(text):
    with pytest.raises(ValidationError, match="INPUT/OUTPUT"):
        models(prices=text)


async def test_i4_a_keyed_gateway_reviews_a_plan_and_is_paid_for(idle_stack):
    await idle_stack.start(["gateway"])
    idle_stack.models.finds(blocker(FLAW))
    pr = await idle_stack.repo().open_pr({PATH: REFUNDS})
    assert pr.check.conclusion == "failure"
    assert "$0.00" not in pr.summary.body
    assert "$0." in pr.summary.body


async def test_a_review_on_bedrock_with_no_structured_output_and_no_opus_5_6(cli):
    cli.write({"plan.md": REFUNDS})
    cli.models.finds(blocker(FLAW))
    server = cli.models.server
    server.unsupported = {"global.anthropic.claude-sonnet-5-6": {"schema"}}
    closed = errors.aws(400, "ValidationException", "data retention mode 'default' is not available for this model")
    cli.models.answers("judge", lambda request: closed if request.model.endswith("opus-5-6") else None)
    result = await cli("review", "plan.md", "--json", env=server.env("bedrock"))
    assert result.json["verdict"] == "FAIL"
    assert {request.provider for request in server.requests} == {"bedrock"}
    assert cli.models.asked("judge")[-1].model == "global.anthropic.claude-opus-5-5"
