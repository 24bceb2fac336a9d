"""The hosted providers' wire formats. The demo needs only a local model's, so these stay out of the wheel."""

from app.sandbox import models
from app.sandbox.models.chat import Chat
from tests.support.providers.anthropic import Anthropic
from tests.support.providers.clouds import Azure, Bedrock, Foundry, Gateway, Mantle, VertexClaude, VertexGemini
from tests.support.providers.gemini import Gemini
from tests.support.providers.openai import Responses


class ProviderServer(models.ModelServer):
    """A model server that speaks as every provider. With no provider named, `env` points at Anthropic."""

    wires = (
        Anthropic(),
        Responses(),
        Gemini(),
        Chat(),
        Gateway(),
        Bedrock(),
        Mantle(),
        VertexClaude(),
        VertexGemini(),
        Foundry(),
        Azure(),
    )
