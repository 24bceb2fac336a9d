"""What every provider's wire format has to supply."""

import base64
import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping

from starlette.requests import Request

from app.sandbox.models.replies import Completion, Failure
from app.sandbox.models.request import Json, ModelRequest, SentImage

KEY = "sandbox-key"
REQUEST_ID = "req_sandbox"
IMAGE_SIGNATURES = {"image/png": b"\x89PNG", "image/jpeg": b"\xff\xd8\xff", "image/webp": b"RIFF"}


class RequestRejected(Exception):
    def __init__(self, status: int, message: str, failure: Failure | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.failure = failure or Failure(status)

    @property
    def headers(self) -> dict[str, str]:
        wait = self.failure.retry_after
        return self.failure.headers | ({} if wait is None else {"retry-after": f"{wait:g}"})


def require(condition: object, message: str) -> None:
    if not condition:
        raise RequestRejected(400, message)


def allow_only(body: Json, parameters: Collection[str]) -> None:
    unknown = sorted(name for name in body if name not in parameters)
    require(not unknown, f"Unsupported parameter: {', '.join(unknown)}")


def options_used(**sent: object) -> set[str]:
    return {option for option, value in sent.items() if value}


def as_blocks(content: str | list[Json]) -> list[Json]:
    return [{"text": content}] if isinstance(content, str) else content


def decode_image(media_type: str, encoded: str) -> SentImage:
    data = base64.urlsafe_b64decode(encoded)  # It reads both alphabets.
    require(data.startswith(IMAGE_SIGNATURES[media_type]), f"The image does not match its media type, {media_type}")
    return SentImage(media_type, data)


def decode_data_url(url: str) -> SentImage:
    return decode_image(*url.removeprefix("data:").split(";base64,"))


def data_event(payload: Json) -> str:
    return f"data: {json.dumps(payload, ensure_ascii=False)}\n\n"


def named_event(name: str, **fields: object) -> str:
    return f"event: {name}\n{data_event({'type': name, **fields})}"


class Wire(ABC):
    provider: str
    path: str
    models: Collection[str] | None  # None serves any name.
    rules = ""  # The vendor whose limits and cache apply.
    price_list: str | None = None
    request_id_header = "x-request-id"
    content_type = "text/event-stream; charset=utf-8"
    ping = ": ping\n\n"
    refusals: Mapping[str, str]  # For each option, what is said when a model does not take it.

    @abstractmethod
    def env(self, url: str) -> dict[str, str]:
        """The variables that point a client at the stand-in."""

    @abstractmethod
    def authenticate(self, http: Request) -> None: ...

    @abstractmethod
    def parse(self, http: Request, body: Json) -> ModelRequest: ...

    @abstractmethod
    def error(self, rejected: RequestRejected) -> Json: ...

    @abstractmethod
    def whole(self, request: ModelRequest, completion: Completion) -> Json: ...

    @abstractmethod
    def opening(self, request: ModelRequest) -> str:
        """The events that are sent before the answer is known."""

    @abstractmethod
    def closing(self, request: ModelRequest, completion: Completion) -> str: ...

    def error_event(self, rejected: RequestRejected) -> str:
        return data_event(self.error_body(rejected))

    def error_body(self, rejected: RequestRejected) -> Json:
        return rejected.failure.body or self.error(rejected)

    def encode(self, events: str) -> bytes:
        return events.encode()

    def status(self, rejected: RequestRejected) -> int:
        return rejected.status
