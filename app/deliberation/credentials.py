"""Warnings about keys and passwords in a plan."""

from app.ledger.findings import Finding
from app.ledger.plans import Plan
from app.plans import Anchor, Document

FILTER_ROLE = "privacy filter"
MOST_WARNINGS = 5


def credential_findings(plan: Plan, document: Document) -> tuple[list[Finding], list[Finding]]:
    """Warnings to raise and to close for keys in the plan. No model sees a key, so code does both."""
    lines = document.text.split("\n")
    leaks = {lines[span.line - 1].strip()[:300]: span for span in document.withheld if span.kind == "credential"}
    known = {f.anchor.quote: f for f in plan.findings if f.roles == [FILTER_ROLE] and f.anchor and f.status != "gone"}
    raised = [
        Finding(
            roles=[FILTER_ROLE],
            severity="warning",
            kind="implementation",
            title="The plan holds what looks like a credential",
            failure="It was withheld from the reviewers, but anyone who can read the branch or its history can use it.",
            fix="Revoke it, and name the place where it is kept instead.",
            anchor=document.find(quote, near=span.line) or Anchor(quote, span.line, span.line, "", ""),
            version=document.digest,
        )
        for quote, span in list(leaks.items())[:MOST_WARNINGS]
    ]
    present = {finding.anchor.quote for finding in raised if finding.anchor}
    closed = [
        finding.model_copy(update={"status": "gone", "version": document.digest, "reason": "It is no longer there."})
        for quote, finding in known.items()
        if finding.open and quote not in present
    ]
    return [finding for finding in raised if finding.anchor and finding.anchor.quote not in known], closed
