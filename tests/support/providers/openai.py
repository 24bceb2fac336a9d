"""OpenAI's Responses API."""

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
    decode_data_url,
    named_event,
    options_used,
    require,
)

PROMPT = {"model", "input", "instructions", "text", "reasoning", "max_output_tokens"}
PARAMETERS = PROMPT | {"stream", "store", "metadata", "prompt_cache_key", "prompt_cache_options"}
EFFORTS = (None, "none", "minimal", "low", "medium", "high", "xhigh", "max")
ITEM = {"id": "msg_sandbox", "type": "message", "role": "assistant", "phase": "final_answer"}


class Responses(Wire):
    provider = "openai"
    path = "/v1/responses"
    rules = "openai"
    price_list = "openai"
    refusals = MappingProxyType(
        {
            "schema": "Invalid parameter: 'text.format' of type 'json_schema' is not supported with this model.",
            "effort": "Unsupported parameter: 'reasoning.effort' is not supported with this model.",
            "cache": "prompt_cache_options is not supported on this model",
        }
    )
    models = frozenset({"gpt-4.1", "gpt-5.2", "gpt-6-luna", "gpt-6.1-terra", "gpt-6.2-sol", "gpt-6.3-astra"})

    def env(self, url: str) -> dict[str, str]:
        return {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": f"{url}/v1"}

    def authenticate(self, http: Request) -> None:
        key = http.headers.get("authorization", "").removeprefix("Bearer ")
        if key != KEY:
            raise RequestRejected(401, f"Incorrect API key provided: {key}")

    def parse(self, http: Request, body: Json) -> ModelRequest:
        allow_only(body, PARAMETERS)
        # Stricter than OpenAI, which would keep the plan for 30 days and say nothing.
        require(body.get("store") is False, "store must be false")
        require(body.get("max_output_tokens", 16) >= 16, "max_output_tokens must be at least 16")
        effort = body.get("reasoning", {}).get("effort")
        require(effort in EFFORTS, "reasoning.effort: unknown level")
        output = body.get("text", {}).get("format", {})
        require("schema" not in output or output.get("name"), "text.format.name is required")
        turns = [{"content": body["input"]}] if isinstance(body["input"], str) else body["input"]
        content = [block for turn in turns for block in as_blocks(turn["content"])]
        blocks = [block for block in content if block.get("type") != "input_image"]
        require(all(block.get("type", "input_text") == "input_text" for block in blocks), "input: expected input_text")
        breakpoints = [end for end, block in enumerate(blocks, 1) if block.get("prompt_cache_breakpoint")]
        options = options_used(schema=output, effort=effort, cache=breakpoints or body.get("prompt_cache_options"))
        if body.get("prompt_cache_options", {}).get("mode") != "explicit":
            breakpoints.append(len(blocks))
        return ModelRequest(
            provider=self.provider,
            model=body["model"],
            system=body.get("instructions", ""),
            blocks=[block["text"] for block in blocks],
            schema=output.get("schema", {}),
            max_tokens=body.get("max_output_tokens"),
            effort=effort,
            streamed=body.get("stream", False),
            breakpoints=breakpoints[-4:],
            options=options,
            images=[decode_data_url(block["image_url"]) for block in content if block.get("type") == "input_image"],
        )

    def error(self, rejected: RequestRejected) -> Json:
        kind = "server_error" if rejected.status >= 500 else "invalid_request_error"
        return {"error": {"message": str(rejected), "type": kind, "param": None, "code": None}}

    def error_event(self, rejected: RequestRejected) -> str:
        if rejected.failure.body:
            failed = {"id": "resp_sandbox", "status": "failed", "output": [], "error": rejected.failure.body["error"]}
            return named_event("response.failed", response=failed, sequence_number=2)
        return named_event("error", code="server_error", message=str(rejected), param=None, sequence_number=2)

    def whole(self, request: ModelRequest, completion: Completion) -> Json:
        part: Json = {"type": "output_text", "text": completion.text, "annotations": []}
        if completion.stop == "refused":
            part = {"type": "refusal", "refusal": "I can't help with that."}
        status = "incomplete" if completion.stop == "cut_off" else "completed"
        usage = request.usage
        return _response(request) | {
            "status": status,
            "incomplete_details": {"reason": "max_output_tokens"} if status == "incomplete" else None,
            "output": [ITEM | {"status": status, "content": [part]}],
            "usage": {
                "input_tokens": usage.input,
                "input_tokens_details": {"cached_tokens": usage.cache_read, "cache_write_tokens": usage.cache_write},
                "output_tokens": usage.output,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": usage.input + usage.output,
            },
        }

    def opening(self, request: ModelRequest) -> str:
        item = ITEM | {"status": "in_progress", "content": []}
        created = named_event("response.created", response=_response(request), sequence_number=0)
        return created + named_event("response.output_item.added", output_index=0, item=item, sequence_number=1)

    def closing(self, request: ModelRequest, completion: Completion) -> str:
        place = {"item_id": ITEM["id"], "output_index": 0, "content_index": 0, "logprobs": []}
        deltas = [
            named_event("response.output_text.delta", delta=piece, sequence_number=number, **place)
            for number, piece in enumerate(completion.pieces(), 2)
        ]
        response = self.whole(request, completion)
        end = named_event(f"response.{response['status']}", response=response, sequence_number=len(deltas) + 2)
        return "".join([*deltas, end])


def _response(request: ModelRequest) -> Json:
    return {
        "id": "resp_sandbox",
        "object": "response",
        "created_at": 0,
        "model": request.model,
        "status": "in_progress",
        "output": [],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
    }
