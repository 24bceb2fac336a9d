"""Rules for texts that went on record under an earlier rule for substance, or an earlier privacy filter.

Such a text keeps the version that it was stored under, so nothing that names the version has to be rewritten.
"""

import hashlib
from dataclasses import replace

from app.ledger.decisions import Decision
from app.plans import Document, differences
from app.privacy import PLACEHOLDER

WORDS_IN_A_VALUE = 6


def spare_version(digest: str) -> str:
    """The version for a text whose digest is already the version of another substance."""
    return hashlib.sha256(digest.encode()).hexdigest()


def shows_nothing_new(stored: Document, document: Document) -> bool:
    """Whether two readings of one file differ only in the values that were withheld.

    If the stored reading lacks more than that, nobody has reviewed the rest, and its result must not stand.
    """
    old = _words(stored)
    new = _words(document)
    changes = differences(old, new)
    return all(_only_values(old[gone.start : gone.stop], new[come.start : come.stop]) for gone, come in changes)


def renew_passages(decisions: list[Decision], reviewed: Document) -> bool:
    """Digests each decision's passage again, so that it does not seem to have changed. True if any differed."""
    renewed = False
    for decision in decisions:
        anchor = decision.anchor
        found = anchor and reviewed.find(anchor.quote, near=anchor.line)
        if anchor and found and found.passage != anchor.passage:
            decision.anchor = replace(anchor, passage=found.passage)
            renewed = True
    return renewed


def _words(document: Document) -> list[str]:
    return " ".join(block.substance for block in document.blocks).replace("[x]", "[ ]").split()


def _only_values(gone: list[str], come: list[str]) -> bool:
    values = [each for each in PLACEHOLDER.findall(" ".join(gone)) if "-private-" not in each]
    shown = [word for word in come if not PLACEHOLDER.search(word)]
    return bool(values or come) and len(shown) <= WORDS_IN_A_VALUE * len(values)
