"""Re-run all checks on a commit."""

from handlers.payloads import RepoEvent, Sha, UserPayload
from handlers.requests import Request, Rerun
from handlers.values import FrozenModel

ACTIONS = {"rerequested"}


class _Suite(FrozenModel):
    head_sha: Sha


class _CheckSuiteEvent(RepoEvent):
    sender: UserPayload
    check_suite: _Suite


def read(payload: object) -> list[Request]:
    event = _CheckSuiteEvent.model_validate(payload)
    return [Rerun(repo=event.repo, sender=event.sender.as_sender(), head_sha=event.check_suite.head_sha)]
