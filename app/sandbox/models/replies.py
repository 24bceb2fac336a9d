"""What a responder can make the model do."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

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
class Failure:
    """An HTTP error. If the responder was so slow that the stream has opened, an error event in the stream."""

    status: int
    retry_after: float | None = None


Reply = Json | Raw | CutOff | Refusal | Failure
Responder = Callable[[ModelRequest], Reply | Awaitable[Reply]]


@dataclass(frozen=True)
class Completion:
    text: str
    stop: Literal["done", "cut_off", "refused"]

    @classmethod
    def of(cls, reply: Json | Raw | CutOff | Refusal, request: ModelRequest) -> "Completion":
        if isinstance(reply, Refusal):
            return cls("", "refused")
        text = reply.text if isinstance(reply, Raw | CutOff) else _fitting_json(reply, request)
        if request.max_tokens and count_tokens(text) > request.max_tokens:
            return cls(text.encode()[: request.max_tokens * BYTES_PER_TOKEN].decode(errors="ignore"), "cut_off")
        return cls(text, "cut_off" if isinstance(reply, CutOff) else "done")

    def pieces(self) -> list[str]:
        return [self.text[at : at + CHARACTERS_PER_EVENT] for at in range(0, len(self.text), CHARACTERS_PER_EVENT)]


def _fitting_json(answer: Json, request: ModelRequest) -> str:
    text = json.dumps(answer, ensure_ascii=False)
    if problem := misfit(json.loads(text), request.schema, request.schema):
        raise ValueError(f"the answer does not fit the schema: {problem}")
    return text
