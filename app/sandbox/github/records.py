"""What a pull request shows: comments, reviews and check runs."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class CommentEdit:
    by: str
    before: str
    at: datetime


@dataclass
class SandboxComment:
    """A conversation comment or, with a path, a review comment. One with a path and no line is on the whole file."""

    id: int
    author: str
    body: str
    created_at: datetime
    path: str | None = None
    line: int | None = None
    start_line: int | None = None
    side: str = "RIGHT"
    commit_id: str | None = None
    review_id: int | None = None
    in_reply_to: int | None = None
    resolved: bool = False
    edits: list[CommentEdit] = field(default_factory=list)

    @property
    def updated_at(self) -> datetime:
        return self.edits[-1].at if self.edits else self.created_at


@dataclass
class SandboxReview:
    id: int
    author: str
    body: str
    state: str
    commit_id: str
    created_at: datetime
    comments: list[SandboxComment] = field(default_factory=list)
    implicit: bool = False  # GitHub wraps each lone review comment or reply in an empty review.


@dataclass
class SandboxCheckRun:
    id: int
    app_id: int
    name: str
    head_sha: str
    started_at: datetime
    status: str = "queued"
    conclusion: str | None = None
    completed_at: datetime | None = None
    external_id: str = ""
    details_url: str = ""
    title: str = ""
    summary: str = ""
    text: str = ""
    actions: list[Json] = field(default_factory=list)
    annotations: list[Json] = field(default_factory=list)
    log: str | None = None  # of a job in GitHub Actions, until it expires


@dataclass
class SandboxTeam:
    members: list[str] = field(default_factory=list)
    invited: list[str] = field(default_factory=list)
    children: list["SandboxTeam"] = field(default_factory=list)

    def state_of(self, login: str) -> str | None:
        """A member of a team below counts as one of this team too."""
        if login.lower() in map(str.lower, self.members) or "active" in (
            each.state_of(login) for each in self.children
        ):
            return "active"
        return "pending" if login.lower() in map(str.lower, self.invited) else None
