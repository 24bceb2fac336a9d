"""A decision that was never to become a record was marked as if it had become one. It now says so in a field."""

from typing import Any

Json = dict[str, Any]

# Leave to spend on a draft, the offer of a quorum, and the approval of a consultation's phase.
ORIGINS_WITH_NO_RECORD = ("draft", "stuck-offer", "approval")


def mark_those_with_no_record(decision: Json) -> Json:
    if decision.get("origin") in ORIGINS_WITH_NO_RECORD:
        decision["needs_record"] = False
    return decision


def note_the_answered_offer(ledger: Json) -> Json:
    """The same mark also said which answer to the offer of a quorum had been acted on."""
    impasse = ledger.get("impasse", {})
    for decision in ledger.get("decisions", []):
        if decision.get("id") == impasse.get("offer") and decision.get("recorded"):
            impasse.setdefault("offer_answer", decision["recorded"])
    return ledger
