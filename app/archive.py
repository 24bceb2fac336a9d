"""What is kept for good: each run with its inputs and outputs, and what people said of the findings."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from app.llm import Call

MOST_LESSONS = 20
LESSON_LENGTH = 300


class RunRecord(BaseModel):
    """The report of a finished run: its calls, its cost and its files."""

    id: str
    kind: str
    repository: str
    number: int | None = None
    subject: str = ""  # in a terminal: the plan's path, or the task
    commit: str = ""
    sender: str = ""
    started: datetime
    seconds: float
    result: str
    cost_usd: float
    calls: list[Call]
    artifacts: dict[str, str]  # file name and text: plan.md, scope.json, review.md, judge.md and the like


class Feedback(BaseModel):
    id: str
    who: str
    at: datetime
    rating: Literal["useful", "wrong", "noise", "dismissed", "reopened"]
    roles: list[str]
    title: str = ""  # of the finding, unless the role as a whole is rated
    why: str = ""


def lessons(feedback: Sequence[Feedback]) -> list[str]:
    """A bounded digest for later reviews: the newest word on each subject."""
    latest: dict[str, str] = {}
    for each in sorted(feedback, key=lambda each: each.at, reverse=True):
        subject = each.title or f"the {', '.join(each.roles)} role"
        if each.title or each.why:
            latest.setdefault(subject, f"{each.rating}: {subject}. {each.why}".strip()[:LESSON_LENGTH])
    return list(latest.values())[:MOST_LESSONS]
