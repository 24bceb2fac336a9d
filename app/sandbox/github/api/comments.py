"""Issues, conversation comments, reviews and review comments."""

from collections.abc import Sequence
from typing import TypeVar

from app.sandbox.github import payloads
from app.sandbox.github.api.fields import Fields, invalid
from app.sandbox.github.api.routing import ApiCall, Routes, found
from app.sandbox.github.clock import stamp
from app.sandbox.github.faults import ApiError
from app.sandbox.github.issue import SandboxIssue
from app.sandbox.github.pull import SandboxPull
from app.sandbox.github.records import Json, SandboxComment

routes = Routes()
Topic = TypeVar("Topic", bound=SandboxIssue)

_READ = "pull_requests=read"
_WRITE = "pull_requests=write"
_READ_ISSUE = f"issues=read;{_READ}"
_WRITE_ISSUE = f"issues=write;{_WRITE}"
_STATE_OF_EVENT = {"COMMENT": "COMMENTED", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED"}
_MAX_BODY = 65_536


def _body(fields: Fields) -> str:
    if not (body := fields.text("body", _MAX_BODY)).strip():
        raise invalid("Body cannot be blank")
    return body


def _unlocked(pull: Topic) -> Topic:
    if pull.locked:
        raise ApiError(403, "Unable to create comment because issue is locked.")
    return pull


def _listed(call: ApiCall, comments: Sequence[SandboxComment]) -> list[Json]:
    recent = [each for each in comments if str(stamp(each.updated_at)) >= call.query("since")]
    issue = call.issue(call.number_in_path, "read")
    return [payloads.comment(issue, each) for each in call.page(recent)]


def _addressed(call: ApiCall, level: str) -> tuple[SandboxIssue, SandboxComment]:
    """Finds the comment in the URL. Conversation and review comments are each found only at their own."""
    pull = call.issue(found(call.repo.comment_pulls.get(call.id)), level)
    comment = pull.discussion.comments[call.id]
    if comment.path:
        call.token.require(f"pull_requests={level}")
    return pull, found(comment if call.params["kind"] == ("pulls" if comment.path else "issues") else None)


@routes.on("GET", "/repo/issues/{number:int}", _READ_ISSUE)
def get_issue(call: ApiCall) -> Json:
    return payloads.issue(call.issue(call.number_in_path, "read"))


@routes.on("GET", "/repo/issues/{number:int}/comments", _READ_ISSUE)
def list_comments(call: ApiCall) -> list[Json]:
    return _listed(call, call.issue(call.number_in_path, "read").comments)


@routes.on("POST", "/repo/issues/{number:int}/comments", _WRITE_ISSUE, 201)
def create_comment(call: ApiCall) -> Json:
    issue = _unlocked(call.issue(call.number_in_path, "write"))
    discussion = issue.discussion
    return payloads.comment(issue, discussion.post(discussion.draft(_body(call.body), call.actor)))


@routes.on("GET", "/repo/{kind}/comments/{id:int}", _READ_ISSUE)
def get_comment(call: ApiCall) -> Json:
    return payloads.comment(*_addressed(call, "read"))


@routes.on("PATCH", "/repo/{kind}/comments/{id:int}", _WRITE_ISSUE)
def update_comment(call: ApiCall) -> Json:
    pull, comment = _addressed(call, "write")
    if comment.author != call.actor:
        call.require_write_access(call.repo)
    pull.discussion.edit(comment, _body(call.body), call.actor)
    return payloads.comment(pull, comment)


@routes.on("GET", "/repo/pulls/{number:int}/reviews", _READ)
def list_reviews(call: ApiCall) -> list[Json]:
    return [payloads.review(call.pull, each) for each in call.page(list(call.pull.discussion.reviews.values()))]


@routes.on("POST", "/repo/pulls/{number:int}/reviews", _WRITE)
def create_review(call: ApiCall) -> Json:
    pull = _unlocked(call.pull)
    fields = call.body
    state = _STATE_OF_EVENT.get(fields.choice("event", _STATE_OF_EVENT) or "", "PENDING")
    body = fields.text("body", _MAX_BODY) if "body" in fields or state in ("COMMENTED", "CHANGES_REQUESTED") else ""
    if any(review.state == "PENDING" for review in pull.discussion.reviews.values()):
        raise _unprocessable("User can only have one pending review per pull request")
    drafts = fields.children("comments")
    if any("subject_type" in draft for draft in drafts):
        raise _unprocessable("Field subjectType is not defined on DraftPullRequestReviewThread")
    if state == "COMMENTED" and not (body.strip() or drafts):
        raise _unprocessable("A review needs a body or a comment")
    commit = _commit_of(pull, fields.optional("commit_id", str) or pull.head_sha)
    comments = [_placed(call, draft, commit) for draft in drafts]
    return payloads.review(pull, pull.discussion.review(body, call.actor, state, commit, comments))


@routes.on("GET", "/repo/pulls/{number:int}/reviews/{id:int}/comments", _READ)
def list_comments_of_review(call: ApiCall) -> list[Json]:
    review = found(call.pull.discussion.reviews.get(call.id))
    return _listed(call, [each for each in call.pull.review_comments if each.review_id == review.id])


@routes.on("GET", "/repo/pulls/{number:int}/comments", _READ)
def list_review_comments(call: ApiCall) -> list[Json]:
    comments = call.pull.review_comments
    return _listed(call, comments[::-1] if call.query("sort") and call.query("direction") == "desc" else comments)


@routes.on("POST", "/repo/pulls/{number:int}/comments", _WRITE, 201)
def create_review_comment(call: ApiCall) -> Json:
    if "in_reply_to" in call.body:
        return _reply(call, call.body.required("in_reply_to", int))
    pull = _unlocked(call.pull)
    comment = _placed(call, call.body, _commit_of(pull, call.body.required("commit_id", str)))
    return payloads.comment(pull, pull.discussion.post(comment))


@routes.on("POST", "/repo/pulls/{number:int}/comments/{id:int}/replies", _WRITE, 201)
def create_reply(call: ApiCall) -> Json:
    return _reply(call, call.id)


def _reply(call: ApiCall, comment_id: int) -> Json:
    pull = _unlocked(call.pull)
    parent = found(next((each for each in pull.review_comments if each.id == comment_id), None))
    if parent.in_reply_to:
        raise _unprocessable("Replies to replies are not supported")
    return payloads.comment(pull, pull.discussion.reply(parent, _body(call.body), call.actor))


def _unprocessable(reason: str) -> ApiError:
    return ApiError(422, "Unprocessable Entity", errors=[reason])


def _commit_of(pull: SandboxPull, sha: str) -> str:
    if sha not in {pull.head_sha, *pull.former_heads, *(commit.sha for commit in pull.commits)}:
        raise _unprocessable("The commitOID is not part of the pull request")
    return sha


def _placed(call: ApiCall, fields: Fields, commit: str) -> SandboxComment:
    """A comment at a place that the diff shows, as of that commit."""
    pull = call.pull
    path = fields.required("path", str)
    side = fields.choice("side", ("LEFT", "RIGHT")) or "RIGHT"
    file = next((file for file in call.repo.compare(pull.base_sha, commit) if file.path == path), None)
    if not file:
        raise _unprocessable("Path could not be resolved")
    comment = pull.discussion.draft(_body(fields), call.actor, path=path, side=side, commit_id=commit)
    if fields.choice("subject_type", ("line", "file")) == "file":
        return comment
    comment.line = fields.required("line", int)
    comment.start_line = fields.optional("start_line", int)
    hunk = next((hunk for hunk in file.hunks(side) if comment.line in hunk), None)
    if not hunk:
        raise _unprocessable("Line could not be resolved")
    if comment.start_line is not None and comment.start_line not in range(hunk.start, comment.line):
        raise _unprocessable("Start line must precede the end line, in the same hunk")
    return comment
