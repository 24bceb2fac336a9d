"""--dismiss, --decide and --dispute: what a person says to the last review."""

import re
from dataclasses import dataclass

from app.commands.decide.use_case import Decided, choose
from app.commands.dispute.use_case import check_dispute
from app.commands.review.cli.subjects import Subject
from app.commands.waive.use_case import dismiss
from app.ledger.actor import Declined
from app.ledger.decisions import LETTERS, OWN_ANSWER, Decision
from app.ledger.ledger import Ledger
from app.local.decisions import terminal_user
from app.local.terminal import BadInput
from handlers.arguments import PUNCTUATION, ArgumentReader, latin

ID_AND_REST = re.compile(r"\s*#?([A-Z])-?(\d{1,6})(?!\w)\s*(=?)(.*)", re.I | re.S | re.A)
ANOTHER_FINDING = re.compile(r"\W*(and\s+)?F\d+(?![\w'’])", re.I)
ANOTHER_LETTER = re.compile(rf"\W*(?:(?:and|or)\s+[{LETTERS}]\b|[{LETTERS}]\W*$)")
ONE_LETTER_WORDS = ("a", "а", "в", "с")
DECIDE_FORMS = "'D1 B', 'D1 B REASON' or 'D1 other YOUR ANSWER'"


@dataclass(frozen=True)
class FindingResponse:
    """A finding, and the reason to dismiss or dispute it."""

    finding: str
    reason: str


@dataclass(frozen=True)
class DecisionResponse:
    decision: str
    letter: str  # or OWN_ANSWER
    text: str  # the reason, or the answer of one's own


@dataclass(frozen=True)
class Responses:
    dismissals: list[FindingResponse]
    choices: list[DecisionResponse]
    disputes: list[FindingResponse]

    @classmethod
    def parse(cls, *, dismiss: list[str], decide: list[str], dispute: list[str]) -> "Responses":
        responses = cls(
            dismissals=[parse_finding_response("--dismiss", typed) for typed in dismiss],
            choices=[parse_decision_response(typed) for typed in decide],
            disputes=[parse_finding_response("--dispute", typed) for typed in dispute],
        )
        named = [each.finding for each in (*responses.dismissals, *responses.disputes)]
        named += [choice.decision for choice in responses.choices]
        if repeated := next((name for name in named if named.count(name) > 1), None):
            raise BadInput(f"{repeated} is named twice. Give one answer to it.")
        return responses

    def __bool__(self) -> bool:
        return bool(self.dismissals or self.choices or self.disputes)


def parse_finding_response(flag: str, typed: str) -> FindingResponse:
    match = ID_AND_REST.fullmatch(typed)
    reason = ArgumentReader(match[4], "").text() if match else ""
    if match is None or match[1].upper() != "F" or not reason.strip(PUNCTUATION):
        raise BadInput(f"{flag} takes a finding and a reason in one pair of quotes, such as 'F3 Out of scope': {typed}")
    if ANOTHER_FINDING.match(reason):
        raise BadInput(f"{flag} takes one finding, and then its reason. Repeat it for each: {typed}")
    return FindingResponse(f"F{int(match[2])}", reason)


def parse_decision_response(typed: str) -> DecisionResponse:
    """Reads the forms of `/panel decide`, and `D1=ANSWER` as `plan-panel consult` takes it."""
    match = ID_AND_REST.fullmatch(typed)
    answer = ArgumentReader(match[4], "").text() if match else ""
    if match is None or match[1].upper() != "D" or not answer.strip(PUNCTUATION):
        raise BadInput(f"--decide takes a decision and a choice in one pair of quotes, as in {DECIDE_FORMS}: {typed}")
    decision = f"D{int(match[2])}"
    letter, text = _read_choice(answer, after_equals=bool(match[3]))
    if not letter:
        raise BadInput(f"--decide cannot tell which choice this is. Write {DECIDE_FORMS}: {typed}")
    return DecisionResponse(decision, letter, text)


def _read_choice(answer: str, *, after_equals: bool) -> tuple[str, str]:
    """The letter and the text that goes with it. The letter is empty if the answer could be read in two ways."""
    words = ArgumentReader(answer, "")
    first = words.take()
    if first.lower() == "option":
        first = words.take()
    rest = words.text()
    letter = latin(first).strip("*()").upper()
    is_letter = len(letter) == 1 and letter.isalnum()
    if is_letter and not rest:
        return letter, ""
    if is_letter and letter in LETTERS:
        # "a queue for each shop" is no vote for A.
        starts_a_sentence = first in ONE_LETTER_WORDS and not rest.startswith(("because", "since"))
        unclear = after_equals or starts_a_sentence or ANOTHER_LETTER.match(rest)
        return ("" if unclear else letter), rest
    if first.lower() == OWN_ANSWER and not rest.strip(PUNCTUATION):
        return "", ""
    if after_equals:
        return OWN_ANSWER, answer
    return (OWN_ANSWER if first.lower() == OWN_ANSWER else ""), rest


def apply_responses(subject: Subject, responses: Responses) -> None:
    """Makes the decisions and dismissals, and checks the disputes, so that a mistake in any of them costs nothing."""
    ledger = subject.ledger
    if responses and not (subject.plan.review or subject.plan.findings or ledger.decisions):
        raise BadInput(f"{subject.name} has not been reviewed here yet. Review it first.")
    for choice in responses.choices:
        decide(subject, choice)
    for response in responses.dismissals:
        result = dismiss(ledger, terminal_user(), response.finding, subject.setup.privacy(response.reason))
        if isinstance(result, Declined):
            raise BadInput(explain(result, ledger, response.finding))
    for response in responses.disputes:
        checked = check_dispute(ledger, response.finding, {subject.plan.path: subject.document})
        # An edit is reviewed before the dispute is heard.
        if isinstance(checked, Declined) and checked != Declined.EDIT_NOT_REVIEWED:
            raise BadInput(explain(checked, ledger, response.finding))


def decide(subject: Subject, choice: DecisionResponse) -> Decided:
    ledger = subject.ledger
    result = choose(
        ledger, terminal_user(), ledger.decision(choice.decision), (choice.letter,), subject.setup.privacy(choice.text)
    )
    if isinstance(result, Declined):
        raise BadInput(explain(result, ledger, choice.decision))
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
