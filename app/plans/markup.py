"""Masks what a faithful quote may leave out or spell differently. Every character keeps its offset."""

import re

from app.plans.parts import UNSPACED

# Stands where markup was. It does not split a word: `Pod`s reads as Pods.
MASK = "\0"
LETTER = rf"[^\W_{UNSPACED}]"

_TYPOGRAPHY = re.compile(r"[\"“”„‟«»‘’‚‐‑‒–—―−]")
_LONG_DASH = re.compile(r"--(?:(?<=\s--)-?(?=\s)|(?<=[^\W\d]--)-?(?=[^\W\d]))|\.\.\.")
_TASK_BOX = re.compile(r"\[(?<![^\s]\[)[ xX]\](?=\s)")
_TARGET = r"\((?:[^()\n]|\([^()\n]{0,200}+\)){0,1000}+\)"
# In each of these, the group is the text that a reader sees.
_LINKS = (
    re.compile(rf"\[(?<![\w\]]\[)((?:[^\[\]]|\[[^\[\]]{{0,50}}+\]){{1,300}}+)\](?:{_TARGET}|\[[^\[\]]{{0,100}}+\])"),
    re.compile(rf"\[(?<=[{UNSPACED}]\[)([^\[\]]{{1,300}}+)\]{_TARGET}"),
    re.compile(r"\[(?<![\w\]]\[)(?!withheld-)((?:`|[^\W\d])[^\[\],]{1,100}+)\]"),
    re.compile(r"`([^`<>]{1,300}+)(?<=\s)<[^`<>]{1,500}+>`_{0,2}"),
    re.compile(r"(?:https?://|link:|xref:)[^\s\[\]:]{1,500}+(?::\d+[^\s\[\]:]*+)?\[([^\[\]]{1,300}+)\]"),
    re.compile(r"<(https?://[^\s<>]{1,500}+)>"),
)
_ROLE = re.compile(r":(?<!\w:)(?:[a-z-]{1,20}+:){1,3}`~?")
_DECORATION = re.compile(r"`|\\(?=[^\w\s\\])|\\(?=_)|</?(?:b|i|em|strong|code|kbd|tt)>")
_LINE_BREAK = re.compile(r"<br ?/?>")
_EMPHASIS = re.compile(r"\*\**|__*")
_LINE_MARKERS = re.compile(
    r"^(?:[+-](?=[^\s\d+-]))?(?:[ \t]*+(?:>|//[/!]?|(?:[-+•]|[*#.]{1,6}+|\d{1,9}[.)])(?=\s|$)))*+", re.MULTILINE
)


def mask_markup(text: str) -> str:
    text = _TYPOGRAPHY.sub(lambda match: "-" if match[0] in "‐‑‒–—―−" else "'", text)
    text = _LONG_DASH.sub(lambda match: ("-" if match[0][0] == "-" else "…").ljust(len(match[0]), MASK), text)
    text = _LINE_BREAK.sub(_spaces, _TASK_BOX.sub(_spaces, text))
    text = _ROLE.sub(lambda match: MASK * (len(match[0]) - 1) + "`", text)
    for link in _LINKS:
        text = link.sub(_only_label, text)
    text = _DECORATION.sub(lambda match: MASK * len(match[0]), text)
    return _EMPHASIS.sub(_unless_meant, text)


def mask_line_markers(text: str) -> str:
    """Blanks the list, quote, heading, comment and diff markers that start lines."""
    return _LINE_MARKERS.sub(_spaces, text)


def is_balanced(text: str) -> bool:
    pairs = text.count("[") == text.count("]") and text.count("(") == text.count(")")
    return pairs and text.count("`") % 2 == 0 and text.count("**") % 2 == 0 and text.count("*") % 2 == 0


def _spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _only_label(link: re.Match[str]) -> str:
    return MASK * (link.start(1) - link.start()) + link[1] + MASK * (link.end() - link.end(1))


def _unless_meant(run: re.Match[str]) -> str:
    """Keeps the signs of `a * b`, `2*3` and `user_id`, which emphasise nothing."""
    before = run.string[max(0, run.start() - 3) : run.start()].rstrip(MASK)[-1:]
    after = run.string[run.end() : run.end() + 3].lstrip(MASK)[:1]
    alone = not before.strip() and not after.strip()
    within = re.fullmatch(rf"(?:{LETTER}|\))(?:{LETTER}|\()", before + after)
    bold_ending = run[0] == "**" and after.isalpha()
    return run[0] if alone or (within and not bold_ending) else MASK * len(run[0])
