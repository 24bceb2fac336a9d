"""Chat completions, as local servers and OpenAI-compatible gateways offer them."""

import re
from typing import TYPE_CHECKING, Any

from app.llm.prices import TokenUsage
from app.llm.providers.addresses import ApiAddress
from app.llm.providers.exchange import ProviderRequest, Reply, Stop
from app.llm.providers.openai import Event, OpenAIClient, sdk_for
from app.llm.settings import ModelSettings, reveal

if TYPE_CHECKING:
    from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming

STOPS: dict[str, Stop] = {"length": "cut_off", "content_filter": "refused", "error": "garbled"}
OLLAMAS_OWN_API = re.compile(r"/api/(chat|generate)/?$")


class ChatClient(OpenAIClient):
    async def stream(self, request: ProviderRequest, reply: Reply) -> None:
        images: list[Any] = [{"type": "image_url", "image_url": {"url": image.data_url}} for image in request.images]
        body: CompletionCreateParamsStreaming = {
            "model": request.model.name,
            "messages": [
                # These servers use the schema to constrain sampling, or ignore it, and do not show it to the model.
                {"role": "system", "content": request.system_with_schema},
                {"role": "user", "content": [*images, *request.blocks({"type": "text"})]},
            ],
            "stream": True,
        }
        if request.uses("usage"):
            body["stream_options"] = {"include_usage": True}
        if request.uses("schema"):
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": request.schema},
            }
        if request.uses("max_tokens"):
            body["max_tokens"] = request.output_limit
        else:
            body["max_completion_tokens"] = request.output_limit
        await self._post("/chat/completions", body, _take, reply)


def local(settings: ModelSettings) -> ChatClient:
    # Given no key, the SDK would send OPENAI_API_KEY to this server.
    return _connect("local", OLLAMAS_OWN_API.sub("", settings.local_url or ""), settings)


def gateway(settings: ModelSettings) -> ChatClient:
    return _connect(reveal(settings.gateway_key) or "", settings.gateway_url or "", settings)


def _connect(key: str, url: str, settings: ModelSettings) -> ChatClient:
    address = ApiAddress.of(url, ending="/chat/completions", bare_path="/v1")
    # llama.cpp closes a connection after each stream, unannounced, and the next call on it would be lost.
    return ChatClient(sdk_for(key, address, settings, idle_connections=0))


def _usage(usage: Event, timings: Event) -> TokenUsage:
    """Reads a server's usage. Cached tokens go by several names, and may be outside `prompt_tokens`."""
    cached = (
        (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
        or usage.get("cache_read_input_tokens")
        or usage.get("prompt_cache_hit_tokens")
        or timings.get("cache_n")
        or 0
    )
    prompt = usage.get("prompt_tokens") or 0
    total = prompt + cached if cached > prompt else prompt
    return TokenUsage(total, cached, output_tokens=usage.get("completion_tokens") or 0)


def _take(chunk: Event, reply: Reply) -> None:
    reply.start()
    if usage := chunk.get("usage"):
        reply.usage = _usage(usage, chunk.get("timings") or {})
    for choice in chunk.get("choices") or ():
        delta = choice.get("delta") or {}
        reply.parts.append(_text(delta.get("content")))
        if delta.get("refusal"):
            reply.finish("refused", "refusal")
        elif (reason := choice.get("finish_reason")) and reply.stop != "refused":
            reply.finish(STOPS.get(reason, "done"), reason)
    if reply.usage.output_tokens and usage and not chunk.get("choices") and reply.stop is None:
        reply.finish("done", "")  # The totals come last, also from a gateway that gives no reason for finishing.


def _text(content: str | list[Event] | None) -> str:
    """A delta's text. Mistral's thinking models send a list of parts."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content or ""
