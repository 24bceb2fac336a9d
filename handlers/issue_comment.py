"""A comment in the conversation of a pull request or an issue."""

from handlers.comments import CommentEvent, read_comment
from handlers.payloads import Numbered
from handlers.requests import Request
from handlers.values import FrozenModel

ACTIONS = {"created", "edited", "deleted"}


class _Issue(Numbered):
    pull_request: FrozenModel | None = None


class _IssueCommentEvent(CommentEvent):
    issue: _Issue


def read(payload: object) -> list[Request]:
    event = _IssueCommentEvent.model_validate(payload)
    return [] if event.issue.pull_request is None else read_comment(event, event.issue.number, "conversation")
