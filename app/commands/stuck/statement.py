"""The statement of the problem, which is all that the quorum reads."""

import re
from typing import Literal

from pydantic import BaseModel, Field

from app.commands.stuck.history import StuckHistory
from app.deliberation.claims import Claims
from app.deliberation.looking.turns import Looking
from app.llm import InvalidAnswer

MOST_ATTEMPTS = 3
WHYS = 5


class FailedAttempt(BaseModel):
    entry: str = Field(description="The id of the record's entry that shows it.")
    quote: str = Field(description="Unless the entry is a commit: its words about this attempt, copied exactly.")
    approach: str
    result: str
    why_it_failed: str


class CauseGroup(BaseModel):
    category: str
    causes: list[str]


class SimilarCase(BaseModel):
    id: str
    lesson: str


class Statement(BaseModel):
    goal: str = Field(description="The outcome that is wanted, in one short sentence with no method in it.")
    success_criterion: str
    attempts: list[FailedAttempt] = Field(description="The last three at most, oldest first.")
    whys: list[str] = Field(description="Five answers to why, each about the one before, starting from the symptom.")
    bottleneck: str = Field(description="One sentence.")
    fishbone: list[CauseGroup] = Field(description="Empty unless there are several independent causes.")
    rejected_hypotheses: list[str]
    stack: str
    constraints: list[str]
    open_questions: list[str]
    similar_cases: list[SimilarCase] = Field(description="Those of earlier-cases that bear on this one.")
    obstacle: Literal["technical", "access", "outage", "business", "unclear"]
    question_for_people: str = Field(description="Empty if the obstacle is technical.")

    @property
    def needs_people(self) -> bool:
        return self.obstacle != "technical"

    def check(self, history: StuckHistory) -> None:
        record = history.record
        for attempt in self.attempts:
            if (entry := record.get(attempt.entry)) is None:
                raise InvalidAnswer("Each attempt's `entry` must be an id from `record`.")
            if not (entry.is_commit or (_words(attempt.quote) and _words(attempt.quote) in _words(entry.text))):
                raise InvalidAnswer(f"The quote for {attempt.entry} is not in that entry's text.")
        distinct = {(each.entry, "" if record[each.entry].is_commit else each.quote) for each in self.attempts}
        if len(distinct) != len(self.attempts) or len(distinct) > MOST_ATTEMPTS:
            raise InvalidAnswer("Give at most three attempts, and each commit or quote once.")
        if any(case.id not in history.cases for case in self.similar_cases):
            raise InvalidAnswer("`similar_cases` may hold only ids from `earlier-cases`.")
        if self.needs_people and not self.question_for_people.strip():
            raise InvalidAnswer("An obstacle that is not technical needs a `question_for_people`.")
        if not self.needs_people and len(self.whys) != WHYS:
            raise InvalidAnswer("Give five whys.")


class Diagnosis(Statement, Looking):
    """The statement as it is written, before its quotes from the code are checked."""

    code: Claims

    @property
    def statement(self) -> Statement:
        return Statement.model_validate(self.model_dump())


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))
