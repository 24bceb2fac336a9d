"""Tells whether a plan is still there once its comments and private text are taken out."""

import re

from app.plans.blocks import split_blocks
from app.plans.formats import Format
from app.plans.parts import UNSPACED
from app.privacy import PLACEHOLDER

_SHORTEST_PLAN = 5  # words
_WORD = re.compile(rf"[^\W\d_{UNSPACED}][^\s{UNSPACED}]*|(?=\w)[{UNSPACED}]")
_ABOUT_THE_PLAN = re.compile(
    r"\W*+(?:(?:title|name|status|authors?|owners?|reviewers?|deciders|date|created|(?:last )?updated|tags)\W{0,3}[:|]"
    r"|[\d. ]*+\[?[^\[\]]*+\]\(#[^()]*+\)\W*+$)",  # an entry in a table of contents
    re.IGNORECASE,
)


def is_hollow(written: str, visible: str, format: Format) -> bool:
    """Whether text was taken out, and hardly more than headings is left."""
    shown = PLACEHOLDER.sub("", visible)
    if not shown.strip():
        return True
    if shown == written or len(_WORD.findall(written)) - len(_WORD.findall(shown)) < _SHORTEST_PLAN:
        return False
    headings = {block.line for block in split_blocks(visible, format) if block.kind == "heading"}
    lines = [line for number, line in enumerate(shown.split("\n"), 1) if number not in headings]
    body = " ".join(line for line in lines if not _ABOUT_THE_PLAN.match(line))
    # A word counts once, as "TBD" under every heading is no plan.
    return len(set(_WORD.findall(body))) < _SHORTEST_PLAN
