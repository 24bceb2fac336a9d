"""The body of a submitted review."""

from pydantic import AwareDatetime

from handlers.comments import read_new
from handlers.payloads import CommentPayload, Numbered, RepoEvent, UserPayload
from handlers.requests import Comment, Request

ACTIONS = {"submitted"}


class _Review(CommentPayload):
    submitted_at: AwareDatetime | None


class _ReviewEvent(RepoEvent):
    sender: UserPayload
    pull_request: Numbered
    review: _Review


def read(payload: object) -> list[Request]:
    event = _ReviewEvent.model_validate(payload)
    review = event.review
    if not review.body or review.submitted_at is None or review.is_marked():
        return []
    comment = Comment(id=review.id, place="review", at=review.submitted_at)
    return read_new(review.body, event.repo, event.pull_request.number, event.sender.as_sender(), comment)
