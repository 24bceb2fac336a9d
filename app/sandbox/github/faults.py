"""Refusals, planned failures and rate limits."""

import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from starlette.responses import JSONResponse, Response

from app.sandbox.github.records import Json


class ApiError(Exception):
    def __init__(self, status: int, message: str, headers: Mapping[str, str] | None = None, **details: Any) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers
        self.details = details

    def response(self) -> Response:
        body = {"message": str(self), "documentation_url": "https://docs.github.com/rest", "status": str(self.status)}
        return JSONResponse(body | self.details, self.status, self.headers)


@dataclass
class RequestRecord:
    method: str
    path: str
    query: str
    installation: int | None = None
    body: Json | None = None
    status: int | None = None  # None until the request has been handled


@dataclass
class GitRequest(RequestRecord):
    bytes_sent: int = 0
    objects_sent: list[str] = field(default_factory=list)


@dataclass
class Fault:
    method: str
    path: re.Pattern[str]
    times: int
    after_write: bool
    error: ApiError

    def strikes(self, request: RequestRecord, written: bool) -> bool:
        due = self.times > 0 and self.after_write == written and self.method in (request.method, "*")
        if due and self.path.search(request.path):
            self.times -= 1
            return True
        return False


@dataclass
class TokenLag:
    """How GitHub refuses a token that has not reached all of its servers: the first few requests to some paths."""

    status: int
    requests: int = 1
    path_regex: str = ""


@dataclass
class Quota:
    """Requests allowed in a window of real time. With no limit it refuses only after `exhaust`."""

    window: float
    limit: int | None = None
    used: int = 0
    resets_at: int = 0
    exhausted: bool = False

    def exhaust(self, seconds: float) -> None:
        self.exhausted = True
        self.resets_at = math.ceil(time.time() + seconds)

    def take(self) -> bool:
        if time.time() >= self.resets_at:
            self.used = 0
            self.exhausted = False
            self.resets_at = math.ceil(time.time() + self.window)
        if self.exhausted or (self.limit is not None and self.used >= self.limit):
            return False
        self.used += 1
        return True

    @property
    def headers(self) -> dict[str, str]:
        limit = self.used + 5000 if self.limit is None else self.limit
        return {
            "x-ratelimit-limit": str(limit),
            "x-ratelimit-remaining": str(0 if self.exhausted else max(limit - self.used, 0)),
            "x-ratelimit-used": str(self.used),
            "x-ratelimit-reset": str(self.resets_at),
        }
