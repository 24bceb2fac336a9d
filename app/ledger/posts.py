"""Things that the pull request should show. The publisher makes it so."""

from typing import Literal

from pydantic import BaseModel

from app.plans import Edit

Conclusion = Literal["success", "neutral", "action_required", "failure", "cancelled"]


class Post(BaseModel):
    """A comment or a review. Changing its body in the ledger edits it on the pull request."""

    body: str
    kind: Literal["comment", "review", "thread", "reply"] = "comment"
    commit: str = ""
    path: str = ""
    lines: tuple[int, int] | None = None  # a thread with none is about the whole file
    parent: str = ""  # the post that holds a thread (a review) or a reply (a thread)
    thread: int | None = None  # or the id of someone else's thread to reply in
    resolves: bool = False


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
