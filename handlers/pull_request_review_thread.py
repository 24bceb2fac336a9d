"""Someone pressed Resolve on a thread."""

from handlers.payloads import CommentPayload, Id, Items, Numbered, RepoEvent, UserPayload
from handlers.requests import Request, ThreadResolved
from handlers.values import FrozenModel

ACTIONS = {"resolved"}


class _ThreadComment(CommentPayload):
    in_reply_to_id: Id | None = None


class _Thread(FrozenModel):
    comments: Items[_ThreadComment]


class _ThreadEvent(RepoEvent):
    sender: UserPayload | None = None
    pull_request: Numbered
    thread: _Thread


def read(payload: object) -> list[Request]:
    event = _ThreadEvent.model_validate(payload)
    if event.sender is None or not event.thread.comments:
        return []
    first = event.thread.comments[0]
    if first.is_marked() and first.user == event.sender:
        return []
    thread = first.in_reply_to_id or first.id
    sender = event.sender.as_sender()
    return [ThreadResolved(repo=event.repo, number=event.pull_request.number, sender=sender, thread=thread)]
