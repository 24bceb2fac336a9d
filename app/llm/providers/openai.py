"""OpenAI's SDK, and its Responses API."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import openai

from app.llm.prices import TokenUsage
from app.llm.providers.addresses import ApiAddress
from app.llm.providers.exchange import ProviderRequest, Reply
from app.llm.providers.faults import read_error, request_id
from app.llm.providers.transport import IDLE_CONNECTIONS, connection_error, http_client
from app.llm.settings import ModelSettings, reveal

if TYPE_CHECKING:
    from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

Event = dict[str, Any]


class _ErrorEvent(Exception):
    """An error in a stream that the SDK passes on like any other event."""

    def __init__(self, body: object) -> None:
        self.body = body


class OpenAIClient:
    def __init__(self, sdk: openai.AsyncOpenAI) -> None:
        self._sdk = sdk

    async def _post(
        self, path: str, body: Mapping[str, object], take: Callable[[Event, Reply], None], reply: Reply
    ) -> None:
        headers: Mapping[str, str] = {}
        try:
            # post() yields plain dicts; create() would build a typed object for every token.
            events: Any = await self._sdk.post(
                path, body=body, cast_to=object, stream=True, stream_cls=openai.AsyncStream[object]
            )
            headers = events.response.headers
            reply.request_id = request_id(headers)
            async with events:
                async for event in events:
                    take(event, reply)
        except openai.APIStatusError as error:
            raise read_error(error.status_code, error.response.headers, error.body) from None
        except (openai.APIConnectionError, json.JSONDecodeError) as error:
            raise connection_error(error) from None
        except (openai.APIError, _ErrorEvent) as error:
            raise read_error(200, headers, error.body) from None

    async def aclose(self) -> None:
        await self._sdk.close()


class ResponsesClient(OpenAIClient):
    async def stream(self, request: ProviderRequest, reply: Reply) -> None:
        await self._post("/responses", _body(request), _take, reply)


def direct(settings: ModelSettings) -> ResponsesClient:
    address = ApiAddress.of(settings.openai_base_url, ending="/responses|/chat/completions")
    key = reveal(settings.openai_api_key)
    sdk = openai.AsyncOpenAI(api_key=key, base_url=address.root, default_query=address.query, **sdk_options(settings))
    return ResponsesClient(sdk)


def sdk_options(settings: ModelSettings, idle_connections: int = IDLE_CONNECTIONS) -> dict[str, Any]:
    return {"max_retries": 0, "http_client": http_client(settings.model_timeout, idle_connections)}


def sdk_for(
    key: str, address: ApiAddress, settings: ModelSettings, idle_connections: int = IDLE_CONNECTIONS
) -> openai.AsyncOpenAI:
    """The SDK, for a server that is not OpenAI's."""
    return openai.AsyncOpenAI(
        api_key=key,
        base_url=address.root,
        default_query=address.query,
        default_headers=without_openai_account() | {"Authorization": f"Bearer {key}"},
        **sdk_options(settings, idle_connections),
    )


def without_openai_account() -> dict[str, Any]:
    """Leaves out the headers that the SDK takes from OPENAI_ variables. They can hold another server's key."""
    custom = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
    return dict.fromkeys(filter(None, ["OpenAI-Organization", "OpenAI-Project", *custom]), openai.omit)


def _body(request: ProviderRequest) -> "ResponseCreateParamsStreaming":
    content: list[Any] = [
        {"type": "input_image", "image_url": image.data_url, "detail": "high"} for image in request.images
    ]
    content += request.blocks({"type": "input_text"}, {"prompt_cache_breakpoint": {"mode": "explicit"}})
    body: ResponseCreateParamsStreaming = {
        "model": request.model.name,
        "instructions": request.instructions,
        "input": [{"role": "user", "content": content}],
        "max_output_tokens": request.output_limit,
        "store": False,
        "stream": True,
    }
    if request.uses("schema"):
        body["text"] = {"format": {"type": "json_schema", "name": "answer", "strict": True, "schema": request.schema}}
    if request.uses("effort"):
        body["reasoning"] = {"effort": request.effort}
    if request.uses("cache"):
        body["prompt_cache_options"] = {"mode": "explicit"}  # The default bills a cache write for every prompt.
        # Calls with one key are sent to the machine that holds their prefix.
        body["prompt_cache_key"] = hashlib.sha256(request.prefix.encode()).hexdigest()[:32]
    return body


def _take(event: Event, reply: Reply) -> None:
    match event:
        case {"type": "response.output_text.delta", "delta": text}:
            reply.parts.append(text)
        case {"type": "response.output_item.added"}:  # "response.created" comes before the prompt is read.
            reply.start()
        case {"type": "response.completed" | "response.incomplete", "response": response}:
            reply.usage = _usage(response)
            _finish(response, reply)
        case {"type": "response.failed", "response": response}:
            reply.usage = _usage(response)
            raise _ErrorEvent(response.get("error"))
        case {"type": "error"}:
            raise _ErrorEvent(event)


def _usage(response: Event) -> TokenUsage:
    usage = response.get("usage") or {}
    cache = usage.get("input_tokens_details") or {}
    read = cache.get("cached_tokens") or 0
    written = cache.get("cache_write_tokens") or 0
    return TokenUsage(usage.get("input_tokens", 0), read, written, usage.get("output_tokens", 0))


def _finish(response: Event, reply: Reply) -> None:
    messages = [item for item in response["output"] if item["type"] == "message"]
    content = [part for item in messages if item.get("phase") in (None, "final_answer") for part in item["content"]]
    reply.parts = [part["text"] for part in content if part["type"] == "output_text"]
    reason = (response.get("incomplete_details") or {}).get("reason")
    if reason == "content_filter" or any(part["type"] == "refusal" for part in content):
        reply.finish("refused", reason or "refusal")
    else:
        reply.finish("cut_off" if reason else "done", reason)
