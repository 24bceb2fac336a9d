"""Anthropic's Messages API: its own, and on Bedrock, Vertex and Foundry."""

from json import JSONDecodeError
from typing import Any

import anthropic
from anthropic.types import OutputConfigParam
from anthropic.types.message_create_params import MessageCreateParamsStreaming

from app.llm.errors import ProviderError
from app.llm.images import Image
from app.llm.prices import TokenUsage
from app.llm.providers.addresses import ApiAddress
from app.llm.providers.exchange import ProviderRequest, Reply, Stop
from app.llm.providers.faults import read_error, request_id
from app.llm.providers.transport import connection_error, http_client
from app.llm.settings import ModelSettings, reveal

Sdk = (
    anthropic.AsyncAnthropic
    | anthropic.AsyncAnthropicBedrock
    | anthropic.AsyncAnthropicBedrockMantle
    | anthropic.AsyncAnthropicVertex
)

MESSAGES_PATH = "/v1(/messages)?"
FOUNDRY_DOMAIN = ".services.ai.azure.com"
STOPS: dict[str, Stop] = {
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "context_full",
    "refusal": "refused",
    "schema_enforcement_failed": "garbled",
}


class AnthropicClient:
    """`sign_in_errors` are what the SDK lets through when a cloud's credentials cannot be had."""

    def __init__(self, sdk: Sdk, sign_in_errors: tuple[type[Exception], ...] = ()) -> None:
        self._sdk = sdk
        self._sign_in_errors = sign_in_errors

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
            reply.request_id = request_id(events.response.headers)
            async with events:
                async for event in events:
                    _take(event, reply, counts)
        except anthropic.APIStatusError as error:
            raise read_error(error.status_code, error.response.headers, error.body) from None
        except (anthropic.APIError, JSONDecodeError) as error:
            raise connection_error(error) from None
        except self._sign_in_errors as error:
            raise ProviderError.signed_out(error) from None

    async def aclose(self) -> None:
        await self._sdk.close()


def sdk_options(settings: ModelSettings) -> dict[str, Any]:
    # Given no timeout, the SDK puts its own on the body of a stream.
    return {"max_retries": 0, "timeout": settings.model_timeout, "http_client": http_client(settings.model_timeout)}


def direct(settings: ModelSettings) -> AnthropicClient:
    key = reveal(settings.anthropic_api_key)
    address = ApiAddress.of(settings.anthropic_base_url, ending=MESSAGES_PATH)
    return AnthropicClient(anthropic.AsyncAnthropic(api_key=key, base_url=address.root, **sdk_options(settings)))


def foundry(settings: ModelSettings) -> AnthropicClient:
    key = reveal(settings.foundry_api_key)
    resource = (settings.foundry_resource or "").removesuffix(FOUNDRY_DOMAIN)
    root = ApiAddress.of(settings.foundry_base_url or f"https://{resource}{FOUNDRY_DOMAIN}", ending=MESSAGES_PATH).root
    url = f"{root}/anthropic" if root.endswith(FOUNDRY_DOMAIN) else root
    return AnthropicClient(anthropic.AsyncAnthropicFoundry(api_key=key, base_url=url, **sdk_options(settings)))


def vertex(settings: ModelSettings) -> AnthropicClient:
    from google.auth.exceptions import GoogleAuthError

    url = settings.vertex_claude_base_url
    sdk = anthropic.AsyncAnthropicVertex(
        project_id=settings.vertex_project or settings.google_project or "",
        region=settings.vertex_region or "",
        base_url=url and ApiAddress.of(url, bare_path="/v1").root,
        **sdk_options(settings),
    )
    return AnthropicClient(sdk, (GoogleAuthError,))


def _body(request: ProviderRequest) -> MessageCreateParamsStreaming:
    text = request.blocks({"type": "text"}, {"cache_control": {"type": "ephemeral"}})
    body: MessageCreateParamsStreaming = {
        "model": request.model.name,
        "max_tokens": request.output_limit,
        "system": request.instructions,
        "messages": [{"role": "user", "content": [*map(_image, request.images), *text]}],
        "stream": True,
    }
    config: OutputConfigParam = {}
    if request.uses("effort"):
        config["effort"] = request.effort
    if request.uses("schema"):
        config["format"] = {"type": "json_schema", "schema": request.schema}
    if config:
        body["output_config"] = config
    return body


def _image(image: Image) -> Any:
    return {"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": image.base64}}


def _take(event: dict[str, Any], reply: Reply, counts: dict[str, int]) -> None:
    match event:
        case {"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}}:
            reply.parts.append(text)
        case {"type": "content_block_start", "content_block": {"type": "text"}}:
            reply.parts.clear()  # The answer is the last text block. An earlier one is a draft.
        case {"type": "message_start", "message": {"usage": usage}}:
            reply.usage = _updated(counts, usage)
            reply.start()
        case {"type": "message_delta", "delta": {"stop_reason": str(reason)}, "usage": usage}:
            reply.usage = _updated(counts, usage)
            reply.finish(STOPS.get(reason, "done"), reason)


def _updated(counts: dict[str, int], reported: dict[str, Any]) -> TokenUsage:
    """Updates the usage from an event, which reports running totals and may leave some out."""
    counts.update({name: count for name, count in reported.items() if isinstance(count, int)})
    read = counts.get("cache_read_input_tokens", 0)
    written = counts.get("cache_creation_input_tokens", 0)
    return TokenUsage(counts.get("input_tokens", 0) + read + written, read, written, counts.get("output_tokens", 0))
