"""OpenAI's Responses API, and chat completions for a local server."""

import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import openai

from app.llm.errors import ProviderError
from app.llm.prices import TokenUsage
from app.llm.providers.exchange import ProviderRequest, Reply, Stop
from app.llm.providers.transport import TIMEOUT, http_client

if TYPE_CHECKING:
    from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
    from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

Event = dict[str, Any]

CHAT_STOPS: dict[str, Stop] = {"length": "cut_off", "content_filter": "refused"}


class _SdkClient:
    def __init__(self, key: str, url: str) -> None:
        self._sdk = openai.AsyncOpenAI(
            api_key=key, base_url=url, max_retries=0, timeout=TIMEOUT, http_client=http_client()
        )

    async def _post(
        self, path: str, body: Mapping[str, object], take: Callable[[Event, Reply], None], reply: Reply
    ) -> None:
        try:
            # post() yields plain dicts; create() would build a typed object for every token.
            events: Any = await self._sdk.post(
                path, body=body, cast_to=object, stream=True, stream_cls=openai.AsyncStream[object]
            )
            async with events:
                async for event in events:
                    take(event, reply)
        except openai.APIStatusError as error:
            # An account with no credit gets a 429 that no wait will end.
            status = 402 if error.code == "insufficient_quota" else error.status_code
            raise ProviderError.from_status(status, error.response.headers.get("retry-after", "")) from None
        except (openai.APIError, json.JSONDecodeError):
            raise ProviderError.dropped() from None

    async def aclose(self) -> None:
        await self._sdk.close()


class ResponsesClient(_SdkClient):
    async def stream(self, request: ProviderRequest, reply: Reply) -> None:
        content: list[Any] = [
            {"type": "input_image", "image_url": image.data_url, "detail": "high"} for image in request.images
        ]
        content += request.blocks({"type": "input_text"}, {"prompt_cache_breakpoint": {"mode": "explicit"}})
        body: ResponseCreateParamsStreaming = {
            "model": request.model.name,
            "instructions": request.system,
            "input": [{"role": "user", "content": content}],
            "text": {"format": {"type": "json_schema", "name": "answer", "strict": True, "schema": request.schema}},
            "reasoning": {"effort": request.effort},
            "max_output_tokens": request.max_tokens,
            "prompt_cache_options": {"mode": "explicit"},  # The default bills a cache write for every prompt.
            "store": False,
            "stream": True,
        }
        await self._post("/responses", body, _take_response_event, reply)


def _take_response_event(event: Event, reply: Reply) -> None:
    match event:
        case {"type": "response.output_text.delta", "delta": text}:
            reply.parts.append(text)
        case {"type": "response.output_item.added"}:  # "response.created" comes before the prompt is read.
            reply.start()
        case {"type": "response.completed" | "response.incomplete", "response": response}:
            reply.usage = _response_usage(response)
            _finish_response(response, reply)
        case {"type": "response.failed", "response": response}:
            reply.usage = _response_usage(response)


def _response_usage(response: Event) -> TokenUsage:
    usage = response.get("usage") or {}
    cache = usage.get("input_tokens_details") or {}
    read = cache.get("cached_tokens") or 0
    written = cache.get("cache_write_tokens") or 0
    return TokenUsage(usage.get("input_tokens", 0), read, written, usage.get("output_tokens", 0))


def _finish_response(response: Event, reply: Reply) -> None:
    messages = [item for item in response["output"] if item["type"] == "message"]
    content = [part for item in messages if item.get("phase") in (None, "final_answer") for part in item["content"]]
    reply.parts = [part["text"] for part in content if part["type"] == "output_text"]
    reason = (response.get("incomplete_details") or {}).get("reason")
    if reason == "content_filter" or any(part["type"] == "refusal" for part in content):
        reply.stop = "refused"
    else:
        reply.stop = "cut_off" if reason else "done"


class LocalClient(_SdkClient):
    def __init__(self, url: str) -> None:
        # Given no key, the SDK would send OPENAI_API_KEY to this server.
        super().__init__("local", url if urlsplit(url).path.strip("/") else f"{url.rstrip('/')}/v1")

    async def stream(self, request: ProviderRequest, reply: Reply) -> None:
        # Local servers use the schema to constrain sampling, and do not show it to the model.
        system = f"{request.system}\n\nAnswer with JSON that fits this schema:\n{json.dumps(request.schema)}"
        images: list[Any] = [{"type": "image_url", "image_url": {"url": image.data_url}} for image in request.images]
        body: CompletionCreateParamsStreaming = {
            "model": request.model.name,
            "messages": [
                {"role": "system", "content": system},
                {"role": "user", "content": [*images, *request.blocks({"type": "text"})]},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": request.schema},
            },
            "max_tokens": request.max_tokens,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        await self._post("/chat/completions", body, _take_chat_chunk, reply)


def _chat_usage(usage: Event, timings: Event) -> TokenUsage:
    """Reads a local server's usage. Cached tokens go by several names, and may be outside `prompt_tokens`."""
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


def _take_chat_chunk(chunk: Event, reply: Reply) -> None:
    reply.start()
    if usage := chunk.get("usage"):
        reply.usage = _chat_usage(usage, chunk.get("timings") or {})
    for choice in chunk.get("choices") or ():
        reply.parts.append((choice.get("delta") or {}).get("content") or "")
        if reason := choice.get("finish_reason"):
            reply.stop = CHAT_STOPS.get(reason, "done")
