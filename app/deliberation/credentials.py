"""Warnings about keys and passwords in a plan."""

from app.ledger.findings import Finding
from app.ledger.plans import Plan
from app.plans import Anchor, Document
from app.privacy import PLACEHOLDER, Withheld

FILTER_ROLE = "privacy filter"
MOST_NEW_WARNINGS = 5
LONGEST_QUOTE = 300


def credential_findings(plan: Plan, document: Document) -> tuple[list[Finding], list[Finding]]:
    """Returns the warnings to raise and to revise for keys in the plan. No model sees a key, so code does both.

    A key is known by its placeholder, so its warning stands however its line is moved or reworded.
    """
    leaks = [span for span in document.withheld if span.kind == "credential"]
    standing = [finding for finding in plan.findings if finding.roles == [FILTER_ROLE] and finding.status != "gone"]
    revised = [_revised(finding, leaks, document) for finding in standing if finding.open]

    warned = {placeholder for finding in standing for placeholder in _placeholders(finding)}
    raised: list[Finding] = []
    for leak in leaks:
        if leak.placeholder not in warned and len(raised) < MOST_NEW_WARNINGS:
            raised.append(_warning(leak, document))
            warned |= _placeholders(raised[-1])
    return raised, [finding for finding in revised if finding]


def _revised(finding: Finding, leaks: list[Withheld], document: Document) -> Finding | None:
    """Closes the warning if its key has gone, or moves it to the key's new line. None if it stays as it is."""
    quoted = _placeholders(finding)
    leak = next((leak for leak in leaks if leak.placeholder in quoted), None)
    if leak:
        if finding.displaced and leak.placeholder in document.text:
            return finding.model_copy(update={"anchor": _anchor(leak, document), "displaced": False})
        return None
    if finding.anchor and document.conceals(finding.anchor.quote):
        return None
    return finding.model_copy(update={"status": "gone", "version": document.digest, "reason": "It is no longer there."})


def _warning(leak: Withheld, document: Document) -> Finding:
    return Finding(
        roles=[FILTER_ROLE],
        severity="warning",
        kind="implementation",
        title="The plan holds what looks like a credential",
        failure="It was withheld from the reviewers, but anyone who can read the branch or its history can use it.",
        fix="Revoke it, and name the place where it is kept instead.",
        anchor=_anchor(leak, document),
        version=document.digest,
    )


def _anchor(leak: Withheld, document: Document) -> Anchor:
    """Quotes the key's line, always with its placeholder. A key in a comment has no visible line."""
    line = document.text.split("\n")[leak.line - 1].strip()
    end = max(LONGEST_QUOTE, line.find(leak.placeholder) + len(leak.placeholder))
    quote = line[end - LONGEST_QUOTE : end] if leak.placeholder in line else leak.placeholder
    file, number = document.place_of(leak.line)
    found = document.find(quote, number, file)
    return found if found and leak.placeholder in found.quote else Anchor(quote, number, number, "", "", file)


def _placeholders(finding: Finding) -> set[str]:
    return set(PLACEHOLDER.findall(finding.anchor.quote)) if finding.anchor else set()
