"""Takes people's answers to a consultation's decisions, from flags or at a prompt."""

from dataclasses import dataclass

from app.commands.consult.cli.saved import LocalConsultation
from app.deliberation.task import visible_words
from app.ledger.consultation import APPROVAL, APPROVE, Consultation
from app.ledger.decisions import OWN_ANSWER, Decision
from app.local.answers import parse_decision_response
from app.local.decisions import ask_decision, check_option, record_choice
from app.local.prompts import ask
from app.local.terminal import BadInput
from app.privacy import PrivacyFilter


@dataclass(frozen=True)
class AnswerFlags:
    approve: bool
    changes: str | None
    decide: list[str]

    @property
    def given(self) -> bool:
        return self.approve or self.changes is not None or bool(self.decide)


def record_flags(flags: AnswerFlags, local: LocalConsultation, privacy: PrivacyFilter) -> None:
    awaited = {decision.id: decision for decision in local.awaited}
    waiting = f"It is waiting for {', '.join(awaited)}." if awaited else "Nothing is waiting."
    if flags.approve and flags.changes is not None:
        raise BadInput("Give --approve or --changes, not both.")
    if flags.approve or flags.changes is not None:
        approval = next((each for each in awaited.values() if each.origin == APPROVAL), None)
        if approval is None:
            raise BadInput(f"There is no text to approve or change. {waiting}")
        if flags.changes is None:
            record_choice(approval, APPROVE)
        elif changes := _changes(flags.changes, privacy):
            record_choice(approval, OWN_ANSWER, changes)
        else:
            raise BadInput("--changes needs words: say what should change.")
    for answer in map(parse_decision_response, flags.decide):
        decision = awaited.get(answer.decision)
        text = visible_words(answer.text, privacy)
        if decision is None or (answer.letter == OWN_ANSWER and not text):
            raise BadInput(f"--decide takes an open decision and its answer, such as D1=B. {waiting}")
        check_option(decision, answer)
        record_choice(decision, answer.letter, text)


def prompt_for(decision: Decision, state: Consultation, privacy: PrivacyFilter) -> None:
    """Ask the decision and, if the answer is to ask for changes, which."""
    ask_decision(decision)
    while state.unexplained([decision]):
        if changes := _changes(ask("What should change?"), privacy):
            record_choice(decision, OWN_ANSWER, changes)
    for act in decision.acts:
        act.why = visible_words(act.why, privacy)


def _changes(text: str, privacy: PrivacyFilter) -> str:
    """The changes asked for, or "" if there are no words. A lone letter was meant as an option."""
    words = visible_words(text, privacy)
    return words if len(words.strip(" .")) > 1 else ""
