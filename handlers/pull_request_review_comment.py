"""A comment on the diff, or a reply in its thread."""

from handlers.comments import CommentEvent, read_comment
from handlers.payloads import Numbered
from handlers.requests import Request

ACTIONS = {"created", "edited", "deleted"}


class _ReviewCommentEvent(CommentEvent):
    pull_request: Numbered


def read(payload: object) -> list[Request]:
    event = _ReviewCommentEvent.model_validate(payload)
    return read_comment(event, event.pull_request.number, "thread")
