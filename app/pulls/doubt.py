"""Which files are so unlike a plan that the scoper is asked first, and may end the review."""

import re

from app.config import RepoConfig
from app.config.defaults import is_numbered_or_proposed
from app.plans import Document

SECTIONS_OF_A_PLAN = 2

_HEADING = re.compile(r"^(?:[#=]{1,6} |\*\*)(.{1,80})|^(.{1,80})\n[-=~^]{3}", re.MULTILINE)
_PLAN_SECTION = re.compile(
    r"\b(?:abstract|motivation|problem|goal|context|propos|design|architecture|approach|specification|decision\b"
    r"|rationale|alternative|drawback|consequence|risk|implementation|migration|rollout|testing|verification|task)"
)


def is_doubtful(config: RepoConfig, path: str, *texts: Document | None) -> bool:
    """Whether a file may be no plan at all. `texts` are its new text and the merged one.

    Waiting for the scoper delays every reviewer by a call, and trusts a small model with the gate. So a file is spared
    that when both its path and its headings are a plan's.
    """
    other_files = [each for text in texts if text for each in text.paths[1:]]
    if not config.is_guessed_plan(path) or any(map(config.is_plan, other_files)):
        return False
    has_sections = any(_plan_sections(text) >= SECTIONS_OF_A_PLAN for text in texts if text)
    return not (has_sections and is_numbered_or_proposed(path.lower()))


def _plan_sections(document: Document) -> int:
    headings = "\n".join(marked or underlined for marked, underlined in _HEADING.findall(document.text))
    return len(set(_PLAN_SECTION.findall(headings.lower())))
