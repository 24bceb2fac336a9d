"""The offer of a quorum: a decision like any other, which leaves no record."""

from app.ledger.decisions import Decision, Option
from app.ledger.ledger import Ledger
from app.rendering.render import render

ORIGIN = "stuck-offer"
ACCEPT = "A"


def make_offer(ledger: Ledger, usd: float) -> None:
    offer = Decision(
        origin=ORIGIN,
        question=render("stuck", "offer_question"),
        background=render("stuck", "trigger", ledger.stuck.trigger),
        options=[Option(text=render("stuck", "offer_yes", usd)), Option(text=render("stuck", "offer_no"))],
        recommended=ACCEPT,
        reason=render("stuck", "offer_reason"),
        priority="low",
        needs_record=False,
    )
    ledger.stuck.offer = ledger.add_decision(offer).id


def withdraw_offer(ledger: Ledger) -> None:
    if offer := ledger.decision(ledger.stuck.offer):
        offer.lapsed = True
        ledger.stuck.offer = ""


def restart_counts(ledger: Ledger) -> None:
    withdraw_offer(ledger)
    ledger.stuck.restart(finding for plan in ledger.plans.values() for finding in plan.findings)
