"""A push. One to a default branch may have changed the organisation's config or its central records."""

from handlers.payloads import RepoEvent
from handlers.requests import RepositoryChanged, Request

ACTIONS = {""}  # this event has no action


class _PushEvent(RepoEvent):
    action: str = ""
    ref: str


def read(payload: object) -> list[Request]:
    event = _PushEvent.model_validate(payload)
    return [RepositoryChanged(repo=event.repo)] if event.ref == f"refs/heads/{event.repo.default_branch}" else []
