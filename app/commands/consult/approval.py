"""The decision that asks people to approve a phase's text."""

from app.ledger.consultation import APPROVAL, Consultation
from app.ledger.decisions import Decision, Option
from app.rendering.render import render


def approval(consultation: Consultation) -> Decision:
    question = str(render("consult", "approval", consultation.phase))
    approve = Option(text=str(render("consult", "approve", consultation.phase)))
    ask_for_changes = Option(text=str(render("consult", "ask_for_changes")))
    return Decision(origin=APPROVAL, question=question, options=[approve, ask_for_changes], needs_record=False)
