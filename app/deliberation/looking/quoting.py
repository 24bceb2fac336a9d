"""Finds a quote from a file, allowing for how excerpts are shown and how models copy them."""

import re

from app.deliberation.repository import is_document
from app.plans import Anchor, Document

MOST_LINES = 20
SHORTEST_PART = 12  # characters; less than this counts only as a whole line, or on the line that is named

LINE_NUMBER = re.compile(r"^[ \t]*(?:\S+:(?=\d+:)|L)?\d+(?:[ \t]*[:|→][ \t]*|[ \t]+)", re.MULTILINE)
_FENCE_OR_GAP = re.compile(r"```\w*|(?://|#|--|/\*)? ?(?:\.\.\.|…) ?(?:\*/)?")
_CUT_SHORT = re.compile(r"(?:\.\.\.|…)$")


def locate(document: Document, quote: str, near: int) -> Anchor | None:
    for variant in dict.fromkeys([quote, LINE_NUMBER.sub("", quote)]):
        if anchor := document.find(variant, near=near) or _by_lines(document, variant, near):
            return anchor
    return None


def _by_lines(document: Document, quote: str, near: int) -> Anchor | None:
    """Finds code quoted in lines that are short or far apart. All must be there, in order, and the last is cited."""
    quoted = [" ".join(line.split()) for line in quote.split("\n")]
    parts = [_CUT_SHORT.sub("", line) for line in quoted if line and not _FENCE_OR_GAP.fullmatch(line)]
    while parts and not re.search(r"\w", parts[-1]):
        parts.pop()
    if is_document(document.path) or not 0 < len(parts) <= MOST_LINES:
        return None
    lines = [" ".join(line.split()) for line in document.text.split("\n")]
    found = [0]
    for part in parts:
        found = [number for number in _holding(lines, part, near) if number > found[0]]
        if not found:
            return None
    number = min(found, key=lambda number: abs(number - near))
    return Anchor(parts[-1], number, number, section="", passage="")


def _holding(lines: list[str], part: str, near: int) -> list[int]:
    """The numbers of the lines that hold this part. It may not stop inside a number."""
    within = re.compile(rf"(?<!\w){re.escape(part)}(?!\d)")
    return [
        number
        for number, line in enumerate(lines, 1)
        if line == part or (part in line and (len(part) >= SHORTEST_PART or number == near) and within.search(line))
    ]
