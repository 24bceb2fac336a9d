"""A provider's refusal is named for what it is, and only what passes by itself is tried again."""

import asyncio
import ssl
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import formatdate

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from app.llm import NoAnswer
from app.llm.providers.faults import read_error
from app.sandbox.models import Failure, Refusal, Stopped
from app.sandbox.models.wire import REQUEST_ID
from tests.support.plans import PATH, REFUNDS
from tests.support.providers import errors
from tests.support.providers.errors import anthropic, aws, gemini_quota, google, openai
from tests.support.shelf import Shelf

BAD = "invalid_request_error"
SPEND_CAP = anthropic(429, "rate_limit_error", "Refused.", details={"error_code": "enforced_spend_limit_reached"})
TOO_MANY_TOKENS = "The input token count (9) exceeds the maximum number of tokens allowed (8)."
LASTING = [
    ("anthropic", errors.NO_CREDIT, "credit", f"out of credit.*{BAD}.*add credit"),
    ("anthropic", SPEND_CAP, "credit", "spending cap.*enforced_spend_limit_reached"),
    ("openai", openai(429, "credit_balance_exhausted", "No.", "insufficient_quota"), "credit", "out of credit"),
    ("openai", openai(429, "project_spend_limit_exceeded", "No.", "insufficient_quota"), "credit", "spending cap"),
    ("openai", openai(400, "context_length_exceeded", "No."), "limit", "context.*context_length_exceeded"),
    ("openai", errors.UNVERIFIED, "access", "closed to this account.*ask for access"),
    ("gemini", google(400, "INVALID_ARGUMENT", TOO_MANY_TOKENS), "limit", "context.*INVALID_ARGUMENT"),
    ("bedrock", aws(400, "ValidationException", "Input is too long."), "limit", "context.*alidationException"),
    ("azure", openai(400, "content_filter", "No."), "rejected", "content policy.*content_filter"),
    ("gateway", openai(402, 402, "Insufficient credits."), "credit", "out of credit"),
    ("local", openai(401, 401, "No key."), "credentials", "PLAN_PANEL_GATEWAY_KEY"),
    ("local", openai(400, 400, "It exceeds the available context size"), "limit", "context.*--ctx-size"),
]


@pytest.mark.parametrize("in_stream", [False, True])
@pytest.mark.parametrize(("provider", "failure", "kind", "words"), LASTING)
async def test_i1_the_cause_its_code_and_its_fix_are_named_and_nothing_is_retried(
    provider, failure, kind, words, in_stream, connect, question, server, script
):
    script(replace(failure, in_stream=in_stream))
    with pytest.raises(NoAnswer, match=words) as raised:
        await connect(provider).ask(question())
    assert (raised.value.kind, len(server.requests)) == (kind, 1)
    assert f"request {REQUEST_ID}" in str(raised.value)


@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        (anthropic(400, BAD, "You have reached your specified API usage limits."), "spend_cap"),
        (anthropic(400, BAD, "prompt is too long: 9 tokens > 8 maximum"), "too_long"),
        (anthropic(413, "request_too_large", "No."), "too_long"),
        (anthropic(429, "rate_limit_error", "Reduce the prompt length or the maximum tokens requested."), "rate_limit"),
        (anthropic(200, "overloaded_error", "Overloaded"), "outage"),
        (anthropic(200, BAD, "No."), "rejected"),
        (openai(429, "insufficient_quota", "You exceeded your current quota."), "no_credit"),
        (openai(429, "organization_usage_limit_exceeded", "No.", "insufficient_quota"), "spend_cap"),
        (openai(429, "rate_limit_exceeded", "Request too large for gpt on tokens per min (TPM)."), "rate_too_low"),
        (openai(429, "rate_limit_exceeded", "Rate limit reached for gpt on tokens per min (TPM)."), "rate_limit"),
        (openai(403, "model_not_found", "Project `p` does not have access to model `m`"), "gated"),
        (openai(400, "400", "Budget has been exceeded!", "budget_exceeded"), "spend_cap"),
        (gemini_quota(0, "Day"), "free_tier"),
        (gemini_quota(20, "Day"), "daily_quota"),
        (gemini_quota(5, "Minute"), "rate_limit"),
        (google(403, "PERMISSION_DENIED", "No.", {"reason": "BILLING_DISABLED"}), "no_credit"),
        (google(403, "PERMISSION_DENIED", "This model requires data sharing to be enabled."), "retention"),
        (aws(403, "AccessDeniedException", "You don't have access to the model with the specified ID."), "gated"),
        (aws(429, "ThrottlingException", "Too many tokens, please wait before trying again."), "rate_limit"),
        (Failure(502, body="<html>Bad gateway</html>"), "outage"),
    ],
)
def test_i1_other_ways_to_say_it(failure, reason):
    assert read_error(failure.status, failure.headers, failure.body).reason == reason


def test_i1_only_plain_codes_and_ids_are_repeated():
    body = {"error": {"code": "[click](http://evil)", "message": "Bad key sk-secret"}}
    assert str(read_error(401, {"x-request-id": "@everyone look"}, body)) == "HTTP 401"


async def test_i1_a_refusal_is_named_with_its_code(provider, connect, question, script):
    script(Refusal())
    with pytest.raises(NoAnswer, match=rf"declined to answer \[(refusal|SAFETY|content_filter), request {REQUEST_ID}"):
        await connect(provider).ask(question())


async def test_i1_a_context_that_fills_during_the_answer_is_not_given_more_room(connect, question, script, server):
    script(Stopped("model_context_window_exceeded", '{"sev'))
    asker = connect()
    with pytest.raises(NoAnswer, match="too short a context"):
        await asker.ask(question())
    assert [call.usd for call in asker.calls] == [server.requests[0].usd]


async def test_i1_a_local_reply_that_stops_short_of_its_limit_names_the_context(connect, question, script):
    script(Stopped("length", '{"severity": "cri'))
    with pytest.raises(NoAnswer, match=r"filled the server's context.*raise the context length"):
        await connect("local").ask(question())


def self_signed(folder):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=proxy")
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    pem = builder.sign(key, SHA256()).public_bytes(Encoding.PEM)
    (folder / "tls.pem").write_bytes(pem + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "tls.pem")
    return context


async def test_i1_an_untrusted_certificate_is_no_outage(provider, connect, question, server, tmp_path):
    async with await asyncio.start_server(lambda *_: None, "127.0.0.1", ssl=self_signed(tmp_path)) as proxy:
        server.url = f"https://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        asker = connect(provider)
        with pytest.raises(NoAnswer, match=r"certificate is not trusted \(self.signed.*SSL_CERT_FILE") as raised:
            await asker.ask(question())
    assert (raised.value.kind, len(asker.calls)) == ("access", 1)


async def test_a_socks_proxy_that_is_down_is_an_outage(connect, question, monkeypatch):
    async with await asyncio.start_server(lambda _, writer: writer.close(), "127.0.0.1") as proxy:
        monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY", "http_proxy", "HTTP_PROXY"):
            monkeypatch.delenv(name, raising=False)
        for provider in ("anthropic", "openai", "gemini"):
            with pytest.raises(NoAnswer, match="unavailable"):
                await connect(provider).ask(question())


async def test_i1_an_empty_account_is_said_on_the_check_and_waits_for_a_person(repo, models):
    models.answers("judge", errors.NO_CREDIT)
    pr = await repo.open_pr({PATH: REFUNDS})
    assert pr.check.title == "NOT REVIEWED: the model account is out of money"
    assert all(words in pr.check.summary for words in ("add credit", "Press Re-run"))
    assert len(models.asked("judge")) == 1


@pytest.mark.parametrize(
    ("provider", "failure", "top", "next_best"),
    [
        ("anthropic", errors.RETENTION, "claude-opus-5-6", "claude-opus-5-5"),
        ("gemini", errors.FREE_TIER, "gemini-4-carbon", "gemini-helium"),
        ("openai", errors.UNVERIFIED, "gpt-6.3-astra", "gpt-6.2-sol"),
    ],
)
async def test_i2_the_next_model_serves_and_a_replay_still_says_so(
    provider, failure, top, next_best, connect, question, server, good
):
    server.responder = lambda request: failure if request.model == top else good
    shelf = Shelf()
    for _ in range(2):
        asker = connect(provider, saved=shelf)
        await asker.ask(replace(question(), tier="top"))
        [said] = asker.substitutions
        assert said.startswith(f"{provider}:{top} is closed")
        assert said.endswith(f"so {provider}:{next_best} answered in its place.")
    assert [request.model for request in server.requests] == [top, next_best]


async def test_i2_the_summary_says_who_judged(repo, models):
    models.answers("judge", lambda request: errors.RETENTION if request.model == "claude-opus-5-6" else None)
    pr = await repo.open_pr({PATH: REFUNDS})
    assert pr.check.conclusion == "success"
    assert pr.summary.body.count("claude-opus-5-5 answered in its place") == 1


async def test_i2_and_so_does_the_terminal(cli):
    cli.write({"plan.md": REFUNDS})
    cli.models.answers("judge", lambda request: errors.RETENTION if request.model == "claude-opus-5-6" else None)
    result = await cli("review", "plan.md")
    assert result.status == 0
    assert "claude-opus-5-5 answered in its place" in " ".join(result.out.split())


async def test_i2_a_model_that_the_operator_named_has_no_substitute(connect, question, server, script):
    script(errors.RETENTION)
    with pytest.raises(NoAnswer, match=r"data retention.*PLAN_PANEL_MODEL_TOP"):
        await connect(PLAN_PANEL_MODEL_TOP="anthropic:claude-opus-5-6").ask(replace(question(), tier="top"))
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("provider", "failure"),
    [
        ("anthropic", lambda: Failure(429, retry_after=45)),
        ("openai", lambda: Failure(503, headers={"retry-after": formatdate(time.time() + 45, usegmt=True)})),
        ("azure", lambda: Failure(429, headers={"retry-after-ms": "44500.5"})),
        ("gemini", lambda: gemini_quota(5, "Minute", delay="44.6s")),
    ],
)
async def test_i3_the_wait_that_is_asked_for_is_made(provider, failure, connect, question, script, good, waits):
    script(failure(), good)
    await connect(provider).ask(question())
    assert waits == [pytest.approx(45, abs=10)]


async def test_i3_the_terminal_waits_too_and_more_than_twice(cli, waits):
    cli.write({"plan.md": REFUNDS})
    cli.models.answers("judge", lambda request: Failure(429, retry_after=45) if len(waits) < 4 else None)
    result = await cli("review", "plan.md")
    assert (result.status, waits) == (0, [45] * 4)


@pytest.mark.parametrize("provider", ["anthropic", "openai", "gemini"])
async def test_i3_a_stream_that_shows_life_outlasts_the_timeout(provider, connect, question, server, good):
    server.responder = lambda request: asyncio.sleep(0.9, good)
    server.ping_seconds = 0.02
    asker = connect(provider, PLAN_PANEL_MODEL_TIMEOUT="0.7")
    await asker.ask(question())
    assert [call.outcome for call in asker.calls] == ["ok"]


async def test_i3_a_stream_that_never_ends_is_still_ended(connect, question, server):
    server.responder = lambda request: asyncio.Event().wait()
    server.ping_seconds = server.first_token = 0
    with pytest.raises(NoAnswer, match="PLAN_PANEL_MODEL_TIMEOUT"):
        await connect(PLAN_PANEL_MODEL_TIMEOUT="0.01").ask(question())


@pytest.mark.parametrize(("provider", "reason"), [("anthropic", "schema_enforcement_failed"), ("gemini", "RECITATION")])
async def test_i3_a_reply_that_the_provider_disowns_is_asked_for_again(
    provider, reason, connect, question, server, script, good
):
    script(Stopped(reason, '{"severity": "warning", "note": null, "confidence": 1}'), good)
    assert (await connect(provider).ask(question())).severity == "critical"
    assert reason in server.requests[1].task
