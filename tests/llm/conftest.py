import json
from functools import cache
from typing import Literal

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from pydantic import BaseModel, Field
from starlette.responses import JSONResponse

from app.llm import Asker, InMemoryLimit, Models, ModelSettings, Question, waiting
from app.privacy import PrivacyFilter
from app.sandbox.server import serving
from tests.support.providers import ProviderServer
from tests.support.providers.clouds import GOOGLE_TOKEN, PROJECT


class Opinion(BaseModel):
    severity: Literal["critical", "warning"]
    note: str | None = None
    confidence: float = Field(ge=0, le=1)


@pytest.fixture
def good():
    return {"severity": "critical", "note": "重试\u2028uses a fresh key. " * 20, "confidence": 0.9}


@pytest.fixture(params=["anthropic", "openai", "gemini", "local"])
def provider(request):
    return request.param


@pytest.fixture
async def server(good):
    async with ProviderServer.running(lambda request: good) as server:
        yield server
    assert server.errors == []


@pytest.fixture
async def google_sign_in(tmp_path, monkeypatch):
    """Application Default Credentials: a made-up service account, whose tokens come from loopback."""
    async with serving(JSONResponse({"access_token": GOOGLE_TOKEN, "expires_in": 3600})) as url:
        account = {"type": "service_account", "client_email": "panel@example.com", "project_id": PROJECT}
        file = tmp_path / "account.json"
        file.write_text(json.dumps(account | {"private_key": private_key(), "token_uri": url}))
        monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(file))
        yield


@cache
def private_key():
    key = rsa.generate_private_key(65537, 2048)
    return key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()


@pytest.fixture
def waits(monkeypatch):
    """The seconds of each wait before a repeated call. None is really waited for."""
    asked = []

    async def note(seconds):
        asked.append(seconds)

    monkeypatch.setattr(waiting, "sleep", note)
    return asked


@pytest.fixture
def script(server):
    def play(*replies):
        """The replies in turn; the last one repeats."""
        left = list(replies)
        server.responder = lambda request: left.pop(0) if len(left) > 1 else left[0]

    return play


@pytest.fixture
def budget():
    return InMemoryLimit(5, "one run")


@pytest.fixture
async def connect(server, budget):
    opened = []

    def asker(*providers, budget=budget, saved=None, salt="", slots=None, **variables):
        settings = ModelSettings(**server.env(*providers) | {"PLAN_PANEL_MODEL_RETRY_SECONDS": "0"} | variables)
        opened.append(Models(settings, slots))
        return Asker(opened[-1], budget, saved, salt)

    yield asker
    for models in opened:
        await models.aclose()


@pytest.fixture
def question():
    def build(task="Review it.", prefix="The plan.", role="qa", **options):
        texts = map(PrivacyFilter(), ["You review plans.", prefix, task])
        return Question(role, "standard", *texts, Opinion, **options)

    return build
