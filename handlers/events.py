"""Hands a delivery to the handler of its event."""

from typing import Protocol

from pydantic import ValidationError
from pydantic_core import from_json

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
    push,
    repository,
    status,
)
from handlers.requests import Request
from handlers.values import FrozenModel, Malformed

__all__ = ["EVENTS", "Malformed", "read", "reads"]


class _Handler(Protocol):
    ACTIONS: set[str]

    def read(self, payload: object) -> list[Request]: ...


class _Envelope(FrozenModel):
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
    "push": push,
    "repository": repository,
    "status": status,
}
EVENTS = frozenset(_HANDLERS)
# An empty list or object takes twenty times its size in memory. GitHub's largest event has one for each repository.
MOST_CONTAINERS = 500_000


def reads(event: str, action: str | None) -> bool:
    return event in _HANDLERS and (action or "") in _HANDLERS[event].ACTIONS


def read(event: str, body: bytes) -> list[Request]:
    """What a delivery asks for: nothing, if the event or its action is of no interest."""
    handler = _HANDLERS.get(event)
    if handler is None:
        return []
    payload = _parsed(event, body)
    try:
        wanted = "" in handler.ACTIONS or _Envelope.model_validate(payload).action in handler.ACTIONS
        return handler.read(payload) if wanted else []
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        field = ".".join(map(str, first["loc"]))[:100] or "body"
        raise Malformed(f"Not a {event} event: {field}: {first['msg']}") from None  # the cause would quote the payload


def _parsed(event: str, body: bytes) -> object:
    """Parses the body's JSON. Pydantic's own parsing would take 40 bytes for each value that we ignore."""
    if body.count(b"[") + body.count(b"{") > MOST_CONTAINERS:
        raise Malformed(f"Not a {event} event: it holds over {MOST_CONTAINERS:,} lists and objects.")
    try:
        return from_json(body)
    except ValueError as error:
        raise Malformed(f"Not a {event} event: invalid JSON: {error}") from None
