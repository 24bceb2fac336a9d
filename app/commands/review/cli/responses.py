"""--dismiss, --reopen, --decide and --dispute: what a person says to the last review."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from app.commands.decide.use_case import Decided, choose
from app.commands.dispute.use_case import check_dispute
from app.commands.review.cli.subjects import Subject
from app.commands.waive.use_case import dismiss, reopen
from app.ledger.actor import Declined
from app.ledger.decisions import Decision
from app.ledger.ledger import Ledger
from app.local.answers import (
    DecisionResponse,
    FindingResponse,
    parse_decision_response,
    parse_finding_response,
    parse_reopening,
)
from app.local.decisions import terminal_user
from app.local.terminal import BadInput


@dataclass(frozen=True)
class Responses:
    dismissals: list[FindingResponse]
    choices: list[DecisionResponse]
    disputes: list[FindingResponse]
    reopenings: list[FindingResponse]

    @classmethod
    def parse(cls, *, dismiss: list[str], decide: list[str], dispute: list[str], reopen: list[str]) -> "Responses":
        responses = cls(
            dismissals=[parse_finding_response("--dismiss", typed) for typed in dismiss],
            choices=[parse_decision_response(typed) for typed in decide],
            disputes=[parse_finding_response("--dispute", typed) for typed in dispute],
            reopenings=[parse_reopening(typed) for typed in reopen],
        )
        named = [each.finding for each in (*responses.dismissals, *responses.disputes, *responses.reopenings)]
        named += [choice.decision for choice in responses.choices]
        if repeated := next((name for name in named if named.count(name) > 1), None):
            raise BadInput(f"{repeated} is named twice. Give one answer to it.")
        return responses

    def about(self, subject: Subject, among: Sequence[Subject]) -> "Responses":
        """The responses that are about this plan."""
        return Responses(
            dismissals=[each for each in self.dismissals if _owner(each.finding, among) is subject],
            choices=[each for each in self.choices if _owner(each.decision, among) is subject],
            disputes=[each for each in self.disputes if _owner(each.finding, among) is subject],
            reopenings=[each for each in self.reopenings if _owner(each.finding, among) is subject],
        )

    def __bool__(self) -> bool:
        return bool(self.dismissals or self.choices or self.disputes or self.reopenings)


def _owner(name: str, subjects: Sequence[Subject]) -> Subject:
    """The plan that has the finding or decision. Each plan numbers its own, so several may have it."""
    if len(subjects) == 1:
        return subjects[0]
    owners = [each for each in subjects if each.ledger.finding(name) or each.ledger.decision(name)]
    if not owners:
        raise BadInput(f"No plan of this pull request has {name} in its last review here.")
    if len(owners) > 1:
        choices = " or ".join(f"--plan {shlex.quote(owner.name)}" for owner in owners)
        raise BadInput(f"More than one plan has {name}. Add {choices}.")
    return owners[0]


def apply_responses(subject: Subject, responses: Responses) -> None:
    """Makes the decisions and dismissals, and checks the disputes, so that a mistake in any of them costs nothing."""
    ledger = subject.ledger
    if responses and not (subject.plan.review or subject.plan.findings or ledger.decisions):
        raise BadInput(f"{subject.name} has not been reviewed here yet. Review it first.")
    for choice in responses.choices:
        decide(subject, choice)
    for act, typed in ((dismiss, responses.dismissals), (reopen, responses.reopenings)):
        for response in typed:
            result = act(ledger, terminal_user(), response.finding, subject.setup.privacy(response.reason))
            if isinstance(result, Declined):
                raise BadInput(explain(result, ledger, response.finding))
    for response in responses.disputes:
        checked = check_dispute(ledger, response.finding, {subject.plan.path: subject.document}, response.reason)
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
        case Declined.NOT_SET_ASIDE if finding:
            return f"{name} is {finding.status}. Only a dismissed or withdrawn finding can be reopened."
        case Declined.NO_OPEN_FINDING | Declined.NOT_SET_ASIDE:
            still_open = [each.id for plan in ledger.plans.values() for each in plan.open_findings]
            return f"There is no finding {name}. {_what_is_open(still_open)}"
        case Declined.NO_SUCH_DECISION if decision:
            return f"There is nothing left to decide in {name}."
        case Declined.NO_SUCH_DECISION:
            return f"There is no decision {name}. {_what_is_open([each.id for each in ledger.open_decisions])}"
        case Declined.NO_SUCH_OPTION if decision:
            return _list_options(decision)
        case Declined.DISPUTED_ALREADY:
            advice = "Name another file or quote another passage, change the plan, or use --dismiss."
            return f"{name} has been disputed already, and another look needs new evidence. {advice}"
        case Declined.NO_HEARING_LEFT:
            return f"{name} has been disputed as often as it can be. Change the plan, or use --dismiss."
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
