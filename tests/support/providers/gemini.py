"""Google's generateContent API."""

from types import MappingProxyType

from starlette.requests import Request

from app.sandbox.models.replies import Completion
from app.sandbox.models.request import Json, ModelRequest
from app.sandbox.models.wire import (
    KEY,
    REQUEST_ID,
    RequestRejected,
    Wire,
    allow_only,
    data_event,
    decode_image,
    options_used,
    require,
)

CONFIG = {"responseMimeType", "responseJsonSchema", "maxOutputTokens", "thinkingConfig"}
STOPS = {"done": "STOP", "cut_off": "MAX_TOKENS", "refused": "SAFETY"}
ERRORS = {400: "INVALID_ARGUMENT", 403: "PERMISSION_DENIED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}


class Gemini(Wire):
    provider = "gemini"
    path = "/v1/models/{model}:{method}"
    rules = "gemini"
    price_list = "google"
    ping = data_event({"candidates": [{"content": {"role": "model", "parts": [{"text": "Hm.", "thought": True}]}}]})
    refusals = MappingProxyType(
        {
            "schema": "The response_json_schema is too complex to serve.",
            "effort": "Thinking level is not supported for this model.",
        }
    )
    models = frozenset(
        {"gemini-3.5-flash-lite", "gemini-helium", "gemini-4-hydrogen", "gemini-4-neon", "gemini-4-carbon"}
    )

    def env(self, url: str) -> dict[str, str]:
        return {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": url}

    def authenticate(self, http: Request) -> None:
        if http.headers.get("x-goog-api-key") != KEY:
            raise RequestRejected(401, "API key not valid. Please pass a valid API key.")

    def status(self, rejected: RequestRejected) -> int:
        return 400 if rejected.status == 401 else rejected.status

    def parse(self, http: Request, body: Json) -> ModelRequest:
        method = http.path_params["method"]
        require(method in ("generateContent", "streamGenerateContent"), "Unknown method")
        allow_only(body, ("contents", "systemInstruction", "generationConfig", "safetySettings"))
        config = body.get("generationConfig", {})
        allow_only(config, CONFIG)
        schema = config.get("responseJsonSchema", {})
        require(not schema or config.get("responseMimeType") == "application/json", "A schema needs application/json")
        thinking = config.get("thinkingConfig", {})
        parts = [part for turn in body["contents"] for part in turn["parts"]]
        blocks = [part["text"] for part in parts if "inlineData" not in part]
        inline = [part["inlineData"] for part in parts if "inlineData" in part]
        return ModelRequest(
            provider=self.provider,
            model=http.path_params["model"],
            system="\n\n".join(part["text"] for part in body.get("systemInstruction", {}).get("parts", ())),
            blocks=blocks,
            schema=schema,
            max_tokens=config.get("maxOutputTokens"),
            effort=thinking.get("thinkingLevel", thinking.get("thinking_level", "")).lower() or None,
            streamed=method == "streamGenerateContent",
            breakpoints=list(range(len(blocks) + 1)),  # Caching is implicit: any repeated start of a prompt counts.
            options=options_used(schema=schema, effort=thinking),
            images=[decode_image(blob.get("mimeType") or blob["mime_type"], blob["data"]) for blob in inline],
        )

    def error(self, rejected: RequestRejected) -> Json:
        code = self.status(rejected)
        details = [{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"}]
        error = {"code": code, "message": str(rejected), "status": ERRORS.get(code, "UNAVAILABLE")}
        return {"error": error | {"details": details if rejected.status == 401 else []}}

    def whole(self, request: ModelRequest, completion: Completion) -> Json:
        return _response(request, completion.text, finishReason=STOPS.get(completion.stop, completion.stop))

    def opening(self, request: ModelRequest) -> str:
        return data_event(_response(request, ""))

    def closing(self, request: ModelRequest, completion: Completion) -> str:
        chunks = [_response(request, piece) for piece in completion.pieces()]
        return "".join(
            map(data_event, [*chunks, _response(request, "", finishReason=STOPS.get(completion.stop, completion.stop))])
        )


def _response(request: ModelRequest, text: str, **candidate: str) -> Json:
    usage = request.usage
    return {
        "candidates": [{"index": 0, "content": {"role": "model", "parts": [{"text": text}]}, **candidate}],
        "responseId": REQUEST_ID,
        "modelVersion": request.model,
        "usageMetadata": {
            "promptTokenCount": usage.input,
            "cachedContentTokenCount": usage.cache_read,
            "candidatesTokenCount": usage.output,
            "totalTokenCount": usage.input + usage.output,
        },
    }
