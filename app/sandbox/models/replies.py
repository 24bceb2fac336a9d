"""What a responder can make the model do."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from app.sandbox.models.request import BYTES_PER_TOKEN, Json, ModelRequest, count_tokens
from app.sandbox.models.schemas import misfit

CHARACTERS_PER_EVENT = 100


@dataclass(frozen=True)
class Raw:
    """Text that is sent as it is, whatever the schema says."""

    text: str


@dataclass(frozen=True)
class CutOff:
    text: str


@dataclass(frozen=True)
class Refusal:
    pass


@dataclass(frozen=True)
class Stopped:
    """Text that ends for a reason in the provider's own words, such as RECITATION."""

    reason: str
    text: str = ""


@dataclass(frozen=True)
class Failure:
    """An HTTP error. If the responder was so slow that the stream has opened, an error event in the stream."""

    status: int
    retry_after: float | None = None
    body: Json | None = None  # In the provider's own form. Without it, a plain one is made up.
    headers: dict[str, str] = field(default_factory=dict)
    in_stream: bool = False  # The stream opens with 200 all the same.


Reply = Json | Raw | CutOff | Refusal | Stopped | Failure
Responder = Callable[[ModelRequest], Reply | Awaitable[Reply]]


@dataclass(frozen=True)
class Completion:
    text: str
    stop: str  # "done", "cut_off", "refused", or a provider's own word

    @classmethod
    def of(cls, reply: Json | Raw | CutOff | Refusal | Stopped, request: ModelRequest) -> "Completion":
        if isinstance(reply, Refusal):
            return cls("", "refused")
        if isinstance(reply, Stopped):
            return cls(reply.text, reply.reason)
        text = reply.text if isinstance(reply, Raw | CutOff) else _fitting_json(reply, request)
        room = (request.max_tokens or 0) - request.thinking_tokens
        if request.max_tokens and count_tokens(text) > room:
            return cls(text.encode()[: room * BYTES_PER_TOKEN].decode(errors="ignore"), "cut_off")
        return cls(text, "cut_off" if isinstance(reply, CutOff) else "done")

    def pieces(self) -> list[str]:
        return [self.text[at : at + CHARACTERS_PER_EVENT] for at in range(0, len(self.text), CHARACTERS_PER_EVENT)]


def _fitting_json(answer: Json, request: ModelRequest) -> str:
    text = json.dumps(answer, ensure_ascii=False)
    if problem := misfit(json.loads(text), request.schema, request.schema):
        raise ValueError(f"the answer does not fit the schema: {problem}")
    return text
