"""A change to a pull request that can move its check. The sender never matters."""

from handlers.payloads import Numbered, RepoEvent
from handlers.requests import PullChanged, Request
from handlers.values import Value

ACTIONS = {
    "opened",
    "synchronize",
    "reopened",
    "ready_for_review",
    "converted_to_draft",
    "closed",
    "labeled",
    "unlabeled",
    "unlocked",
    "stacked",
    "edited",
}


class _Changes(Value):
    base: Value | None = None


class _Event(RepoEvent):
    pull_request: Numbered
    changes: _Changes | None = None


def read(payload: object) -> list[Request]:
    event = _Event.model_validate(payload)
    if event.action == "edited" and (event.changes is None or event.changes.base is None):
        return []
    return [PullChanged(repo=event.repo, number=event.pull_request.number, action=event.action)]
