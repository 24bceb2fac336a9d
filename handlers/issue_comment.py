"""A comment in the conversation of a pull request or an issue."""

import re

from handlers.comments import CommentEvent, read_comment
from handlers.payloads import Numbered
from handlers.requests import Request
from handlers.values import FrozenModel

ACTIONS = {"created", "edited", "deleted"}
_WITHOUT_A_TASK = re.compile(r"/consult|/(?:panel(?: +--ultra)?|challenge) +--from-task(?: +--ultra)?", re.I)


class _Issue(Numbered):
    pull_request: FrozenModel | None = None


class _IssueCommentEvent(CommentEvent):
    issue: _Issue


def read(payload: object) -> list[Request]:
    event = _IssueCommentEvent.model_validate(payload)
    if event.issue.pull_request is not None:
        return read_comment(event, event.issue.number, "conversation")
    requests = read_comment(_with_a_task(event), event.issue.number, "conversation")
    return [request.model_copy(update={"on_issue": True}) for request in requests]


def _with_a_task(event: _IssueCommentEvent) -> _IssueCommentEvent:
    """Completes a command that lacks only its task. On an issue, the issue is the task."""
    typed = (event.comment.body or "").strip()
    if not _WITHOUT_A_TASK.fullmatch(typed):
        return event
    comment = event.comment.model_copy(update={"body": f"{typed} Do what the issue asks for."})
    return event.model_copy(update={"comment": comment})
