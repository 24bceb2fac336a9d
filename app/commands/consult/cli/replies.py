"""Takes people's answers to a consultation's decisions, from flags or at a prompt."""

from dataclasses import dataclass

from app.commands.consult.cli.saved import LocalConsultation
from app.commands.consult.use_case import visible_words
from app.ledger.consultation import APPROVAL, APPROVE, Consultation
from app.ledger.decisions import Decision
from app.local.decisions import ask_decision, record_choice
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
        answer = APPROVE if flags.changes is None else _changes(flags.changes, privacy)
        if not answer:
            raise BadInput("--changes needs words: say what should change.")
        record_choice(approval, answer)
    for each in flags.decide:
        name, _, text = each.partition("=")
        decision = awaited.get(name.strip().upper())
        answer = visible_words(text, privacy)
        if decision is None or not answer:
            raise BadInput(f"--decide takes an open decision and its answer, such as D1=B. {waiting}")
        if len(answer) == 1 and answer.isalpha() and answer.upper() not in decision.lettered:
            raise BadInput(f"{decision.id} has the options {', '.join(decision.lettered)}.")
        record_choice(decision, answer)


def prompt_for(decision: Decision, state: Consultation, privacy: PrivacyFilter) -> None:
    """Ask the decision and, if the answer is to ask for changes, which."""
    ask_decision(decision)
    while state.unexplained([decision]):
        if changes := _changes(ask("What should change?"), privacy):
            record_choice(decision, changes)
    for act in decision.acts:
        act.why = visible_words(act.why, privacy)


def _changes(text: str, privacy: PrivacyFilter) -> str:
    """The changes asked for, or "" if there are no words. A lone letter would be taken for an option."""
    words = visible_words(text, privacy)
    return words if len(words.strip(" .")) > 1 else ""
