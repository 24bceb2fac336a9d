"""Gemini: Google's own API, and on Vertex. It caches by itself, and charges nothing for a write."""

from typing import Any

import httpx2
from google import genai
from google.auth.exceptions import GoogleAuthError, TransportError
from google.genai import errors, types

from app.llm.errors import ProviderError
from app.llm.prices import TokenUsage
from app.llm.providers.addresses import ApiAddress
from app.llm.providers.exchange import ProviderRequest, Reply, Stop
from app.llm.providers.faults import identifier, read_error
from app.llm.providers.transport import connection_error, http_client, ssl_context
from app.llm.settings import ModelSettings, reveal

API_VERSION = r"/v1(alpha|beta1?)?"
STOPS: dict[str, Stop] = {
    "STOP": "done",
    "MAX_TOKENS": "cut_off",
    "CONTINUATION": "cut_off",
    "RECITATION": "recited",
    "MALFORMED_RESPONSE": "garbled",
    "OTHER": "garbled",
}


class GeminiClient:
    def __init__(self, settings: ModelSettings, url: str | None, **account: Any) -> None:
        self._http = http_client(settings.model_timeout)
        address = ApiAddress.of(url, ending=API_VERSION) if url else None
        options = types.HttpOptions(
            base_url=address.root if address else None,
            api_version=(address and address.left_off) or None,
            httpx_async_client=self._http,
            # The SDK would load the certificates again for each of its other clients, which go unused.
            client_args={"verify": ssl_context()},
            async_client_args={"ssl": ssl_context()},
        )
        self._sdk = genai.Client(http_options=options, **account)

    async def stream(self, request: ProviderRequest, reply: Reply) -> None:
        images = [types.Part.from_bytes(data=image.data, mime_type=image.media_type) for image in request.images]
        try:
            chunks = await self._sdk.aio.models.generate_content_stream(
                model=request.model.name,
                contents=types.Content(role="user", parts=[*images, *request.blocks({})]),
                config=_config(request),
            )
            async for chunk in chunks:
                _take(chunk, reply)
        except errors.APIError as error:
            headers = getattr(error.response, "headers", {})
            body = {"request_id": reply.request_id, "error": error.details}
            raise read_error(error.code or 200, headers, body) from None
        except (httpx2.RequestError, errors.UnknownApiResponseError, TransportError) as error:
            raise connection_error(error) from None
        except GoogleAuthError as error:
            raise ProviderError.signed_out(error) from None

    async def aclose(self) -> None:
        self._sdk.close()
        await self._http.aclose()


def direct(settings: ModelSettings) -> GeminiClient:
    return GeminiClient(
        settings, settings.google_gemini_base_url, vertexai=False, api_key=reveal(settings.gemini_api_key)
    )


def vertex(settings: ModelSettings) -> GeminiClient:
    place = {"project": settings.google_project, "location": settings.google_location}
    return GeminiClient(settings, settings.vertex_gemini_base_url, vertexai=True, **place)


def _config(request: ProviderRequest) -> types.GenerateContentConfig:
    thinking = types.ThinkingConfig(thinking_level=types.ThinkingLevel(request.effort.upper()))
    system = types.Content(parts=[types.Part(text=request.instructions)])
    return types.GenerateContentConfig(
        # Given a str subclass such as Filtered, the SDK silently sends an empty instruction.
        system_instruction=system if request.instructions else None,
        response_mime_type="application/json",
        response_json_schema=request.schema if request.uses("schema") else None,
        max_output_tokens=request.output_limit,
        thinking_config=thinking if request.uses("effort") else None,
        automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        automatic_continuation=False,  # Each hop would be billed beyond what was reserved.
    )


def _take(chunk: types.GenerateContentResponse, reply: Reply) -> None:
    reply.start()
    reply.request_id = identifier(chunk.response_id)
    if usage := chunk.usage_metadata:
        output = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
        reply.usage = TokenUsage(usage.prompt_token_count or 0, usage.cached_content_token_count or 0, 0, output)
    if chunk.prompt_feedback and chunk.prompt_feedback.block_reason:
        reply.finish("refused", chunk.prompt_feedback.block_reason.value)
    for candidate in chunk.candidates or ():
        parts = candidate.content.parts if candidate.content else None
        reply.parts += [part.text for part in parts or () if part.text and not part.thought]
        if candidate.finish_reason:
            reason = candidate.finish_reason.value
            reply.finish(STOPS.get(reason, "refused"), reason)
