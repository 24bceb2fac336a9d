"""What goes out to the pull request: posts, checks and offered text, and the note of what has been announced."""

from typing import Literal

from pydantic import BaseModel

from app.plans import Edit

Conclusion = Literal["success", "neutral", "action_required", "failure", "cancelled"]


class Post(BaseModel):
    """A comment or a review that is waiting to be delivered."""

    body: str
    kind: Literal["comment", "review", "thread", "reply"] = "comment"
    commit: str = ""
    path: str = ""
    lines: tuple[int, int] | None = None  # a thread with none is about the whole file
    parent: str = ""  # the post that holds a thread (a review) or a reply (a thread)
    thread: int | None = None  # or the id of someone else's thread to reply in
    resolves: bool = False  # the thread that it replies in
    rewrites: bool = False  # if its key has been delivered with another text, that comment is edited


class AnnouncedFinding(BaseModel):
    status: str
    has_thread: bool = False
    review: str = ""  # the key of the review that announced it, whose body holds it if it has no thread
    changes: int = 0  # of status, as told in its thread


class Announced(BaseModel):
    """What has gone into the outbox, so that it does not go in again. It holds no text."""

    findings: dict[str, AnnouncedFinding] = {}  # by id
    boards: dict[str, Literal["live", "retired"]] = {}  # each decision's comments, by key
    suggestions: list[str] = []  # the keys of suggested edits

    def has_thread(self, finding_id: str) -> bool:
        return finding_id in self.findings and self.findings[finding_id].has_thread


class Check(BaseModel):
    conclusion: Conclusion | None  # None while in progress
    title: str
    report: str


class Proposal(BaseModel):
    """Text offered for the branch: edits to a plan, or a whole new file."""

    path: str
    head: str
    edits: list[Edit] = []
    content: str | None = None
    finding: str = ""  # the id of the one that the edits fix; they lapse if it closes
