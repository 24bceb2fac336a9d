"""A commit status, which is how CI outside GitHub often reports."""

from handlers.payloads import RepoEvent, Sha
from handlers.requests import CiReported, Request

ACTIONS = {""}  # this event has no action


class _StatusEvent(RepoEvent):
    action: str = ""
    sha: Sha


def read(payload: object) -> list[Request]:
    event = _StatusEvent.model_validate(payload)
    return [CiReported(repo=event.repo, head_sha=event.sha)]
