"""Re-run or another button on one of our checks, or the end of any check."""

import re

from handlers.payloads import Identified, RepoEvent, Sha, UserPayload
from handlers.requests import CiReported, Request, Rerun
from handlers.values import FrozenModel

ACTIONS = {"rerequested", "requested_action", "completed"}


class _Run(FrozenModel):
    name: str
    head_sha: Sha
    external_id: str | None = None
    app: Identified | None = None


class _Button(FrozenModel):
    identifier: str | None = None


class _CheckRunEvent(RepoEvent):
    sender: UserPayload
    check_run: _Run
    requested_action: _Button | None = None


def read(payload: object) -> list[Request]:
    event = _CheckRunEvent.model_validate(payload)
    if event.action == "completed":
        app = event.check_run.app
        return [CiReported(repo=event.repo, head_sha=event.check_run.head_sha, app=app.id if app else None)]
    # GitHub lists no pull request for a fork's commit, so our checks carry the number themselves.
    number = re.match(r"([1-9][0-9]{0,9})(?::|$)", event.check_run.external_id or "")
    return [
        Rerun(
            repo=event.repo,
            sender=event.sender.as_sender(),
            head_sha=event.check_run.head_sha,
            number=int(number[1]) if number else None,
            check=event.check_run.name,
            action=event.requested_action.identifier if event.requested_action else None,
        )
    ]
