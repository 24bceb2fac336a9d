"""--dismiss, --decide and --dispute: what a person says to the last review."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from app.commands.decide.use_case import Decided, choose
from app.commands.dispute.use_case import check_dispute
from app.commands.review.cli.subjects import Subject
from app.commands.waive.use_case import dismiss
from app.ledger.actor import Actor, Declined
from app.ledger.decisions import LETTERS, OWN_ANSWER, Decision
from app.ledger.ledger import Ledger
from app.local import terminal
from app.local.terminal import BadInput
from handlers.arguments import PUNCTUATION, ArgumentReader, latin

ID_AND_REST = re.compile(r"\s*#?([A-Z])-?(\d{1,6})(?!\w)\s*(=?)(.*)", re.I | re.S | re.A)
DECIDE_FORMS = "'D1 B', 'D1 B REASON' or 'D1 other YOUR ANSWER'"


@dataclass(frozen=True)
class Objection:
    """A finding, and the reason to dismiss or dispute it."""

    finding: str
    reason: str


@dataclass(frozen=True)
class Pick:
    decision: str
    letter: str  # or OWN_ANSWER
    text: str  # the reason, or the answer of one's own


@dataclass(frozen=True)
class Responses:
    dismissals: list[Objection]
    picks: list[Pick]
    disputes: list[Objection]

    @classmethod
    def parse(cls, *, dismiss: list[str], decide: list[str], dispute: list[str]) -> "Responses":
        responses = cls(
            dismissals=[parse_objection("--dismiss", typed) for typed in dismiss],
            picks=[parse_pick(typed) for typed in decide],
            disputes=[parse_objection("--dispute", typed) for typed in dispute],
        )
        named = [each.finding for each in (*responses.dismissals, *responses.disputes)]
        named += [pick.decision for pick in responses.picks]
        if repeated := next((name for name in named if named.count(name) > 1), None):
            raise BadInput(f"{repeated} is named twice. Give one answer to it.")
        return responses

    def __bool__(self) -> bool:
        return bool(self.dismissals or self.picks or self.disputes)


def parse_objection(flag: str, typed: str) -> Objection:
    match = ID_AND_REST.fullmatch(typed)
    reason = ArgumentReader(match[4], "").text() if match else ""
    if match is None or match[1].upper() != "F" or not reason.strip(PUNCTUATION):
        raise BadInput(f"{flag} takes a finding and a reason in one pair of quotes, such as 'F3 Out of scope': {typed}")
    if re.match(r"\W*(and\s+)?#?F\d+(?![\w'’])", reason, re.I):
        raise BadInput(f"{flag} takes one finding, and then its reason. Repeat it for each: {typed}")
    return Objection(f"F{int(match[2])}", reason)


def parse_pick(typed: str) -> Pick:
    """Reads the forms of `/panel decide`, and `D1=ANSWER` as `plan-panel consult` takes it."""
    match = ID_AND_REST.fullmatch(typed)
    answer = ArgumentReader(match[4], "").text() if match else ""
    if match is None or match[1].upper() != "D" or not answer.strip(PUNCTUATION):
        raise BadInput(f"--decide takes a decision and a choice in one pair of quotes, as in {DECIDE_FORMS}: {typed}")
    decision = f"D{int(match[2])}"
    words = ArgumentReader(answer, "")
    first = words.take()
    if first.lower() == OWN_ANSWER:
        if not words.text().strip(PUNCTUATION):
            raise BadInput(f"--decide needs your answer after `other`: {typed}")
        return Pick(decision, OWN_ANSWER, words.text())
    if first.lower() == "option":
        first = words.take()
    letter = latin(first).strip("*()").upper()
    reason = words.text()
    is_letter = len(letter) == 1 and letter.isalnum()
    if is_letter and not reason:
        return Pick(decision, letter, "")
    names_an_option = is_letter and letter in LETTERS
    if match[3] and not names_an_option:
        return Pick(decision, OWN_ANSWER, answer)
    # "a queue for each merchant" is no vote for A.
    could_be_a_sentence = bool(match[3]) or (first.islower() and first in "aавс")
    if not names_an_option or could_be_a_sentence:
        raise BadInput(f"--decide cannot tell if this is an option or your own answer. Write {DECIDE_FORMS}: {typed}")
    return Pick(decision, letter, reason)


def apply_responses(subject: Subject, responses: Responses) -> None:
    """Makes the decisions and dismissals, and checks the disputes, so that a mistake in any of them costs nothing."""
    ledger = subject.ledger
    if responses and not (subject.plan.review or subject.plan.findings or ledger.decisions):
        raise BadInput(f"{subject.name} has not been reviewed here yet. Review it first.")
    for pick in responses.picks:
        decide(subject, pick)
    for objection in responses.dismissals:
        result = dismiss(ledger, _you(), objection.finding, subject.setup.privacy(objection.reason))
        if isinstance(result, Declined):
            raise BadInput(explain(result, ledger, objection.finding))
    for objection in responses.disputes:
        checked = check_dispute(ledger, objection.finding, {subject.plan.path: subject.document})
        # An edit is reviewed before the dispute is heard.
        if isinstance(checked, Declined) and checked != Declined.EDIT_NOT_REVIEWED:
            raise BadInput(explain(checked, ledger, objection.finding))


def decide(subject: Subject, pick: Pick) -> Decided:
    ledger = subject.ledger
    result = choose(ledger, _you(), ledger.decision(pick.decision), (pick.letter,), subject.setup.privacy(pick.text))
    if isinstance(result, Declined):
        raise BadInput(explain(result, ledger, pick.decision))
    return result


def explain(declined: Declined, ledger: Ledger, name: str) -> str:
    """Why a response to the finding or decision `name` did not count, and what to do."""
    finding = ledger.finding(name)
    decision = ledger.decision(name)
    match declined:
        case Declined.NO_OPEN_FINDING if finding:
            return f"{name} is closed already: it is {finding.status}."
        case Declined.NO_OPEN_FINDING:
            still_open = [each.id for plan in ledger.plans.values() for each in plan.open_findings]
            return f"There is no finding {name}. {_what_is_open(still_open)}"
        case Declined.NO_SUCH_DECISION if decision:
            return f"There is nothing left to decide in {name}."
        case Declined.NO_SUCH_DECISION:
            return f"There is no decision {name}. {_what_is_open([each.id for each in ledger.open_decisions])}"
        case Declined.NO_SUCH_OPTION if decision:
            return _list_options(decision)
        case Declined.DISPUTED_ALREADY:
            return f"{name} has been disputed on this text already. Change the plan, or use --dismiss."
        case Declined.EDIT_NOT_REVIEWED:
            return f"The dispute of {name} was not heard, because the plan has changed and has no review yet."
        case Declined.QUOTE_HIDDEN:
            return f"The passage that {name} quotes is now hidden from the reviewers. Show it again, or use --dismiss."
    return f"{name} is about another plan."


def _what_is_open(ids: list[str]) -> str:
    return f"Open: {', '.join(ids)}." if ids else "None is open."


def _list_options(decision: Decision) -> str:
    letters = ", ".join(decision.lettered)
    return f"{decision.id} has the options {letters}. For an answer of your own: --decide '{decision.id} other TEXT'."


def _you() -> Actor:
    """The person at the terminal. The ledger is their own, so they may do anything to it."""
    return Actor(who=terminal.user(), at=datetime.now(UTC), may_write=True, may_waive=True, supplied_the_plan=True)
