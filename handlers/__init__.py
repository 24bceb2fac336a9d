"""A webhook delivery in, typed requests out. Nothing here does I/O."""

from typing import Protocol

from pydantic import ValidationError

from handlers import (
    check_run,
    check_suite,
    installation,
    installation_repositories,
    issue_comment,
    merge_group,
    pull_request,
    pull_request_review,
    pull_request_review_comment,
    pull_request_review_thread,
)
from handlers.requests import Request
from handlers.values import Malformed, Value

__all__ = ["EVENTS", "Malformed", "read"]


class _Handler(Protocol):
    ACTIONS: set[str]

    def read(self, body: bytes) -> list[Request]: ...


class _Envelope(Value):
    action: str


_HANDLERS: dict[str, _Handler] = {
    "check_run": check_run,
    "check_suite": check_suite,
    "installation": installation,
    "installation_repositories": installation_repositories,
    "issue_comment": issue_comment,
    "merge_group": merge_group,
    "pull_request": pull_request,
    "pull_request_review": pull_request_review,
    "pull_request_review_comment": pull_request_review_comment,
    "pull_request_review_thread": pull_request_review_thread,
}
EVENTS = frozenset(_HANDLERS)


def read(event: str, body: bytes) -> list[Request]:
    """What a delivery asks for: nothing, if the event or its action is of no interest."""
    handler = _HANDLERS.get(event)
    if handler is None:
        return []
    try:
        return handler.read(body) if _Envelope.model_validate_json(body).action in handler.ACTIONS else []
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        field = ".".join(map(str, first["loc"]))[:100] or "body"
        raise Malformed(f"Not a {event} event: {field}: {first['msg']}") from None  # the cause would quote the payload
