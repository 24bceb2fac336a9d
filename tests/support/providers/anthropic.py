"""Anthropic's Messages API."""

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
    decode_image,
    named_event,
    options_used,
    require,
)

PARAMETERS = {"model", "max_tokens", "messages", "system", "output_config", "stream", "thinking", "metadata"}
STOPS = {"done": "end_turn", "cut_off": "max_tokens", "refused": "refusal"}
ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
THINKING = {"type": "thinking", "thinking": "", "signature": "sandbox"}


class Anthropic(Wire):
    provider = "anthropic"
    path = "/v1/messages"
    rules = "anthropic"
    price_list = "anthropic"
    request_id_header = "request-id"
    ping = named_event("ping")
    refusals = MappingProxyType(
        {
            "schema": "output_config.format: Extra inputs are not permitted",
            "effort": "This model does not support the effort parameter.",
        }
    )
    models = frozenset(
        {"claude-haiku-5-5", "claude-haiku-4-5", "claude-fable-5-1", "claude-fable-5-2"}
        | {f"claude-{family}-{version}" for family in ("sonnet", "opus") for version in ("5", "5-5", "5-6")}
    )

    def env(self, url: str) -> dict[str, str]:
        return {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": url}

    def authenticate(self, http: Request) -> None:
        if http.headers.get("authorization") != f"Bearer {KEY}" and http.headers.get("x-api-key") != KEY:
            raise RequestRejected(401, "invalid API key")

    def parse(self, http: Request, body: Json) -> ModelRequest:
        require("anthropic-version" in http.headers, "anthropic-version: header is required")
        return self.read(body)

    def read(self, body: Json) -> ModelRequest:
        allow_only(body, PARAMETERS)
        require(body.get("thinking", {}).get("type", "adaptive") == "adaptive", "thinking: only adaptive is supported")
        require(body["messages"][-1]["role"] == "user", "messages: prefill is not supported")
        config = body.get("output_config", {})
        allow_only(config, ("effort", "format"))
        require(config.get("effort", "high") in ("low", "medium", "high", "xhigh", "max"), "effort: unknown level")
        system = as_blocks(body.get("system", ""))
        content = [block for message in body["messages"] for block in as_blocks(message["content"])]
        blocks = [block for block in content if block.get("type") != "image"]
        sources = [block["source"] for block in content if block.get("type") == "image"]
        require(all(block["text"].strip() for block in blocks), "messages: text content blocks must be non-empty")
        breakpoints = [0 for block in system if block.get("cache_control")]
        breakpoints += [end for end, block in enumerate(blocks, 1) if block.get("cache_control")]
        require(len(breakpoints) <= 4, "A maximum of 4 blocks with cache_control may be provided")
        return ModelRequest(
            provider=self.provider,
            model=body["model"],
            system="\n\n".join(block["text"] for block in system),
            blocks=[block["text"] for block in blocks],
            schema=config.get("format", {}).get("schema", {}),
            max_tokens=body["max_tokens"],
            effort=config.get("effort"),
            streamed=body.get("stream", False),
            breakpoints=breakpoints,
            options=options_used(schema=config.get("format"), effort=config.get("effort")),
            images=[decode_image(source["media_type"], source["data"]) for source in sources],
        )

    def error(self, rejected: RequestRejected) -> Json:
        return {"type": "error", "error": {"type": ERRORS.get(rejected.status, "api_error"), "message": str(rejected)}}

    def error_event(self, rejected: RequestRejected) -> str:
        return named_event("error", **self.error_body(rejected))

    def whole(self, request: ModelRequest, completion: Completion) -> Json:
        content = [THINKING, {"type": "text", "text": completion.text}]
        return _message(request) | {"content": content, "stop_reason": STOPS.get(completion.stop, completion.stop)}

    def opening(self, request: ModelRequest) -> str:
        return named_event("message_start", message=_message(request))

    def closing(self, request: ModelRequest, completion: Completion) -> str:
        deltas = [{"type": "text_delta", "text": piece} for piece in completion.pieces()]
        stop = {"stop_reason": STOPS.get(completion.stop, completion.stop), "stop_sequence": None}
        events = [
            named_event("content_block_start", index=0, content_block=THINKING),
            named_event("content_block_stop", index=0),
            named_event("content_block_start", index=1, content_block={"type": "text", "text": ""}),
            *(named_event("content_block_delta", index=1, delta=delta) for delta in deltas),
            named_event("content_block_stop", index=1),
            named_event("message_delta", delta=stop, usage={"output_tokens": request.usage.output}),
            named_event("message_stop"),
        ]
        return "".join(events)


def _message(request: ModelRequest) -> Json:
    return {
        "id": "msg_sandbox",
        "type": "message",
        "role": "assistant",
        "model": request.model,
        "content": [],
        "stop_reason": None,
        "stop_sequence": None,
        "usage": {
            "input_tokens": request.usage.uncached,
            "cache_creation_input_tokens": request.usage.cache_write,
            "cache_read_input_tokens": request.usage.cache_read,
            "output_tokens": request.usage.output,
        },
    }
