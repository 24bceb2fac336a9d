"""An issue, and what people do to it. Where `by` is optional, it is the author."""

import re
from functools import cached_property
from typing import Any

from app.sandbox.github import payloads
from app.sandbox.github.discussion import IssueDiscussion
from app.sandbox.github.records import SandboxComment
from app.sandbox.github.state import SandboxIssueState


class SandboxIssue(SandboxIssueState):
    @cached_property
    def discussion(self) -> IssueDiscussion:
        return IssueDiscussion(self)

    def announce(self, action: str, by: str | None, **fields: Any) -> None:
        self.updated_at = self.repo.github.now
        self.repo.emit("issues", action, by or self.author, issue=payloads.issue(self), **fields)

    def close(self, by: str | None = None) -> None:
        self._begin_action()
        self.closed_at = self.repo.github.now
        self.announce("closed", by)

    def describe(self, body: str, by: str | None = None) -> None:
        self._begin_action()
        earlier = self.body
        self.body = body
        self.announce("edited", by, changes={"body": {"from": earlier}})

    def lock(self, by: str = "maintainer") -> None:
        self._begin_action()
        self.locked = True
        self.announce("locked", by)

    def reopen(self, by: str | None = None) -> None:
        self._begin_action()
        self.closed_at = None
        self.announce("reopened", by)

    def comment(self, body: str, by: str = "maintainer") -> SandboxComment:
        self._begin_action()
        return self.discussion.post(self.discussion.draft(body, by))

    def edit(self, comment: SandboxComment, body: str, by: str = "maintainer") -> None:
        self._begin_action()
        self.discussion.edit(comment, body, by)

    def tick(self, comment: SandboxComment, letter: str, by: str = "maintainer") -> None:
        self.edit(comment, _set_box(comment.body, letter, ticked=True), by)

    def untick(self, comment: SandboxComment, letter: str, by: str = "maintainer") -> None:
        self.edit(comment, _set_box(comment.body, letter, ticked=False), by)

    def delete(self, comment: SandboxComment, by: str = "maintainer") -> None:
        self._begin_action()
        self.discussion.delete(comment, by)

    def _begin_action(self) -> None:
        self.repo.github.clock.advance()


def _set_box(body: str, letter: str, ticked: bool) -> str:
    old, new = (" ", "x") if ticked else ("xX", " ")
    box = rf"(?m)^( *[-*+] \[)[{old}](\] [*_]*{re.escape(letter)}\b)"
    edited, found = re.subn(box, rf"\g<1>{new}\g<2>", body, count=1)
    if not found:
        raise ValueError(f"The comment has no {'empty' if ticked else 'ticked'} box {letter}")
    return edited
