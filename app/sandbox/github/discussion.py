"""The comments of an issue, a pull request's reviews, and the events that they cause, whoever writes them."""

from dataclasses import replace
from typing import Any

from app.sandbox.github import payloads
from app.sandbox.github.records import CommentEdit, SandboxComment, SandboxReview
from app.sandbox.github.state import SandboxIssueState, SandboxPullState


class IssueDiscussion:
    def __init__(self, issue: SandboxIssueState) -> None:
        self._issue = issue
        self._repo = issue.repo
        self._github = issue.repo.github
        self.comments = issue.comments_by_id

    def draft(self, body: str, by: str, **place: Any) -> SandboxComment:
        return SandboxComment(self._github.next_id(), by, body, self._github.now, **place)

    def post(self, comment: SandboxComment) -> SandboxComment:
        self.comments[comment.id] = comment
        self._repo.comment_pulls[comment.id] = self._issue.number
        self._announce("created", comment, comment.author)
        return comment

    def edit(self, comment: SandboxComment, body: str, by: str) -> None:
        before = comment.body
        if body != before:
            comment.edits.append(CommentEdit(by, before, self._github.now))
            comment.body = body
            self._announce("edited", comment, by, changes={"body": {"from": before}})

    def delete(self, comment: SandboxComment, by: str) -> None:
        del self.comments[comment.id], self._repo.comment_pulls[comment.id]
        self._announce("deleted", comment, by)

    def _announce(self, action: str, comment: SandboxComment, by: str, **fields: Any) -> None:
        issue = self._issue
        issue.updated_at = self._github.now
        fields["comment"] = payloads.comment(issue, comment)
        if comment.path and isinstance(issue, SandboxPullState):
            self._repo.emit("pull_request_review_comment", action, by, pull_request=payloads.pull(issue), **fields)
        else:
            self._repo.emit("issue_comment", action, by, issue=payloads.issue(issue), **fields)


class Discussion(IssueDiscussion):
    def __init__(self, pull: SandboxPullState) -> None:
        super().__init__(pull)
        self._pull = pull
        self.reviews = pull.reviews_by_id

    def post(self, comment: SandboxComment) -> SandboxComment:
        if comment.path and comment.review_id is None:
            self._open_review("", comment.author, "COMMENTED", self._pull.head_sha, [comment]).implicit = True
        return super().post(comment)

    def reply(self, to: SandboxComment, body: str, by: str) -> SandboxComment:
        if not to.path:
            raise ValueError("Only a review comment has a thread to reply in")
        fresh = replace(to, id=self._github.next_id(), created_at=self._github.now, review_id=None, edits=[])
        return self.post(replace(fresh, author=by, body=body, in_reply_to=to.in_reply_to or to.id))

    def review(self, body: str, by: str, state: str, commit_id: str, comments: list[SandboxComment]) -> SandboxReview:
        review = self._open_review(body, by, state, commit_id, comments)
        if state != "PENDING":
            shown = payloads.review(self._pull, review) | {"state": state.lower()}
            self._repo.emit(
                "pull_request_review", "submitted", by, review=shown, pull_request=payloads.pull(self._pull)
            )
            for comment in comments:
                self.post(comment)
        return review

    def thread(self, comment: SandboxComment) -> list[SandboxComment]:
        root = comment.in_reply_to or comment.id
        return [each for each in self.comments.values() if root in (each.id, each.in_reply_to)]

    def resolve(self, comment: SandboxComment, by: str) -> None:
        if comment.resolved:
            return
        comments = self.thread(comment)
        for each in comments:
            each.resolved = True
        thread = {
            "node_id": payloads.thread_id(comment),
            "comments": [payloads.comment(self._pull, each) for each in comments],
        }
        self._repo.emit(
            "pull_request_review_thread", "resolved", by, thread=thread, pull_request=payloads.pull(self._pull)
        )

    def _open_review(
        self, body: str, by: str, state: str, commit_id: str, comments: list[SandboxComment]
    ) -> SandboxReview:
        review = SandboxReview(self._github.next_id(), by, body, state, commit_id, self._github.now, comments)
        self.reviews[review.id] = review
        for comment in comments:
            comment.review_id = review.id
        return review
