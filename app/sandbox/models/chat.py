"""Chat completions, as a local server offers them: any model, and no key."""

from types import MappingProxyType

from starlette.requests import Request

from app.sandbox.models.replies import Completion
from app.sandbox.models.request import Json, ModelRequest
from app.sandbox.models.wire import (
    KEY,
    RequestRejected,
    Wire,
    allow_only,
    as_blocks,
    data_event,
    decode_data_url,
    options_used,
)

PARAMETERS = {"model", "messages", "response_format", "max_tokens", "stream", "stream_options", "temperature", "top_p"}
PARAMETERS |= {"max_completion_tokens"}
STOPS = {"done": "stop", "cut_off": "length", "refused": "content_filter"}


class Chat(Wire):
    provider = "local"
    path = "/v1/chat/completions"
    models = None
    refusals = MappingProxyType(
        {
            "schema": "This response_format type is unavailable now",
            "max_tokens": "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead.",
        }
    )

    def env(self, url: str) -> dict[str, str]:
        return {"PLAN_PANEL_LOCAL_URL": f"{url}/v1", "PLAN_PANEL_MODEL_STANDARD": "local:sandbox"}

    def authenticate(self, http: Request) -> None:
        if KEY in http.headers.get("authorization", ""):
            raise RequestRejected(401, "A hosted provider's key was sent to a local server")

    def parse(self, http: Request, body: Json) -> ModelRequest:
        allow_only(body, PARAMETERS)
        parts = [(turn["role"], block) for turn in body["messages"] for block in as_blocks(turn["content"])]
        texts = [(role, block["text"]) for role, block in parts if "image_url" not in block]
        return ModelRequest(
            provider=self.provider,
            model=body["model"],
            system="\n\n".join(text for role, text in texts if role == "system"),
            blocks=[text for role, text in texts if role != "system"],
            schema=body.get("response_format", {}).get("json_schema", {}).get("schema", {}),
            max_tokens=body.get("max_tokens") or body.get("max_completion_tokens"),
            options=options_used(schema=body.get("response_format"), max_tokens=body.get("max_tokens")),
            effort=None,
            streamed=body.get("stream", False),
            images=[decode_data_url(block["image_url"]["url"]) for _, block in parts if "image_url" in block],
        )

    def error(self, rejected: RequestRejected) -> Json:
        return {"error": {"message": str(rejected), "type": "api_error", "param": None, "code": None}}

    def whole(self, request: ModelRequest, completion: Completion) -> Json:
        message = {"role": "assistant", "content": completion.text}
        choice = {"index": 0, "message": message, "finish_reason": STOPS.get(completion.stop, completion.stop)}
        return _envelope(request, "chat.completion") | {"choices": [choice], "usage": _usage(request)}

    def opening(self, request: ModelRequest) -> str:
        return _chunk(request, {"role": "assistant", "content": ""})

    def closing(self, request: ModelRequest, completion: Completion) -> str:
        events = [
            *(_chunk(request, {"content": piece}) for piece in completion.pieces()),
            _chunk(request, {}, STOPS.get(completion.stop, completion.stop)),
            data_event(_envelope(request) | {"choices": [], "usage": _usage(request)}),
            "data: [DONE]\n\n",
        ]
        return "".join(events)


def _envelope(request: ModelRequest, kind: str = "chat.completion.chunk") -> Json:
    return {"id": "chatcmpl-sandbox", "object": kind, "created": 0, "model": request.model}


def _chunk(request: ModelRequest, delta: Json, finish_reason: str | None = None) -> str:
    return data_event(_envelope(request) | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]})


def _usage(request: ModelRequest) -> Json:
    usage = request.usage
    return {"prompt_tokens": usage.input, "completion_tokens": usage.output, "total_tokens": usage.input + usage.output}
