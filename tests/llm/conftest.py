from typing import Literal

import pytest
from pydantic import BaseModel, Field

from app.llm import Asker, InMemoryLimit, Models, ModelSettings, Question
from app.privacy import PrivacyFilter
from tests.support.providers import ProviderServer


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
