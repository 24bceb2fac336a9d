"""Google's Gemini API. It caches by itself, and charges nothing for a write."""

import httpx2
from google import genai
from google.genai import errors, types

from app.llm.errors import ProviderError
from app.llm.prices import TokenUsage
from app.llm.providers.exchange import ProviderRequest, Reply, Stop
from app.llm.providers.transport import http_client, ssl_context

STOPS: dict[str, Stop] = {"STOP": "done", "MAX_TOKENS": "cut_off", "CONTINUATION": "cut_off"}


class GeminiClient:
    def __init__(self, key: str, url: str) -> None:
        self._http = http_client()
        options = types.HttpOptions(
            base_url=url,
            httpx_async_client=self._http,
            # The SDK would load the certificates again for each of its other clients, which go unused.
            client_args={"verify": ssl_context()},
            async_client_args={"ssl": ssl_context()},
        )
        self._sdk = genai.Client(vertexai=False, api_key=key, http_options=options)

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
            # A bad key is a 400 here.
            raise ProviderError.from_status(401 if "API_KEY_INVALID" in str(error.details) else error.code) from None
        except (httpx2.RequestError, errors.UnknownApiResponseError):
            raise ProviderError.dropped() from None

    async def aclose(self) -> None:
        self._sdk.close()
        await self._http.aclose()


def _config(request: ProviderRequest) -> types.GenerateContentConfig:
    return types.GenerateContentConfig(
        # Given a str subclass such as Filtered, the SDK silently sends an empty instruction.
        system_instruction=types.Content(parts=[types.Part(text=request.system)]) if request.system else None,
        response_mime_type="application/json",
        response_json_schema=request.schema,
        max_output_tokens=request.max_tokens,
        thinking_config=types.ThinkingConfig(thinking_level=types.ThinkingLevel(request.effort.upper())),
        automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        automatic_continuation=False,  # Each hop would be billed beyond what was reserved.
    )


def _take(chunk: types.GenerateContentResponse, reply: Reply) -> None:
    reply.start()
    if usage := chunk.usage_metadata:
        output = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
        reply.usage = TokenUsage(usage.prompt_token_count or 0, usage.cached_content_token_count or 0, 0, output)
    if chunk.prompt_feedback and chunk.prompt_feedback.block_reason:
        reply.stop = "refused"
    for candidate in chunk.candidates or ():
        parts = candidate.content.parts if candidate.content else None
        reply.parts += [part.text for part in parts or () if part.text and not part.thought]
        if candidate.finish_reason:
            reply.stop = STOPS.get(candidate.finish_reason.value, "refused")
