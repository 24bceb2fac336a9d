"""Anthropic's Messages API."""

from json import JSONDecodeError
from typing import Any

import anthropic
from anthropic.types.message_create_params import MessageCreateParamsStreaming

from app.llm.errors import ProviderError
from app.llm.images import Image
from app.llm.prices import TokenUsage
from app.llm.providers.exchange import ProviderRequest, Reply, Stop
from app.llm.providers.transport import TIMEOUT, http_client

STOPS: dict[str, Stop] = {"max_tokens": "cut_off", "model_context_window_exceeded": "cut_off", "refusal": "refused"}


class AnthropicClient:
    def __init__(self, key: str, url: str) -> None:
        self._sdk = anthropic.AsyncAnthropic(
            api_key=key, base_url=url, max_retries=0, timeout=TIMEOUT, http_client=http_client()
        )

    async def stream(self, request: ProviderRequest, reply: Reply) -> None:
        counts: dict[str, int] = {}
        try:
            # post() yields plain dicts; messages.create() would build a typed object for every few tokens.
            events: Any = await self._sdk.post(
                "/v1/messages",
                body=_body(request),
                cast_to=object,
                stream=True,
                stream_cls=anthropic.AsyncStream[object],
            )
            async with events:
                async for event in events:
                    _take(event, reply, counts)
        except anthropic.APIStatusError as error:
            raise ProviderError.from_status(error.status_code, error.response.headers.get("retry-after", "")) from None
        except (anthropic.APIError, JSONDecodeError):
            raise ProviderError.dropped() from None

    async def aclose(self) -> None:
        await self._sdk.close()


def _body(request: ProviderRequest) -> MessageCreateParamsStreaming:
    text = request.blocks({"type": "text"}, {"cache_control": {"type": "ephemeral"}})
    content = [*map(_image, request.images), *text]
    return {
        "model": request.model.name,
        "max_tokens": request.max_tokens,
        "system": request.system,
        "messages": [{"role": "user", "content": content}],
        "output_config": {"effort": request.effort, "format": {"type": "json_schema", "schema": request.schema}},
        "stream": True,
    }


def _image(image: Image) -> Any:
    return {"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": image.base64}}


def _take(event: dict[str, Any], reply: Reply, counts: dict[str, int]) -> None:
    match event:
        case {"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}}:
            reply.parts.append(text)
        case {"type": "message_start", "message": {"usage": usage}}:
            reply.usage = _updated(counts, usage)
            reply.start()
        case {"type": "message_delta", "delta": {"stop_reason": str(reason)}, "usage": usage}:
            reply.usage = _updated(counts, usage)
            reply.stop = STOPS.get(reason, "done")


def _updated(counts: dict[str, int], reported: dict[str, Any]) -> TokenUsage:
    """Updates the usage from an event, which reports running totals and may leave some out."""
    counts.update({name: count for name, count in reported.items() if isinstance(count, int)})
    read = counts.get("cache_read_input_tokens", 0)
    written = counts.get("cache_creation_input_tokens", 0)
    return TokenUsage(counts.get("input_tokens", 0) + read + written, read, written, counts.get("output_tokens", 0))
