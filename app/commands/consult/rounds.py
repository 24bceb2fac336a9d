"""When the rounds of a consultation end, and what becomes of the questions that are left. No model has a say."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.commands.consult.answers import OpenQuestion, Status
from app.ledger.consultation import StopReason

USUAL_ROUNDS = 3
MOST_ROUNDS = 5


@dataclass(frozen=True)
class Round:
    status: Status
    changed_draft: bool
    steady: bool  # the recommendation is that of the round before


def _minor(question: OpenQuestion) -> bool:
    return question.impact == "low" and question.reversible


def reason_to_stop(rounds: Sequence[Round], questions: Sequence[OpenQuestion]) -> StopReason | None:
    decisive = [question for question in questions if question.decisive]
    askable = [question for question in decisive if question.needs == "consultant"]
    if rounds and rounds[-1].status == "blocked":
        return "blocked"
    if not decisive:
        return "answered"
    if not askable:
        return "people"
    if all(map(_minor, askable)):
        return "minor"
    quiet = [each for each in rounds[-2:] if each.status == "answered" and not each.changed_draft]
    if len(quiet) == 2 and rounds[-1].steady:
        return "steady"
    if len(rounds) < USUAL_ROUNDS:
        return None
    worth_more = rounds[-1].changed_draft and any(question.impact == "high" for question in askable)
    return None if worth_more and len(rounds) < MOST_ROUNDS else "limit"


def is_for_people(question: OpenQuestion, rounds: Sequence[Round]) -> bool:
    """Whether an open question needs people. For any other, the lead's assumption stands."""
    lacks_context = question.decisive and bool(rounds) and rounds[-1].status == "not enough context"
    return lacks_context or question.needs != "consultant" or question.reach != "local" or not _minor(question)
