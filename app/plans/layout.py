"""Fits a replacement into the text around it, and tells whether the file's structure survives it.

A model rewords a passage as it quoted it: on one line, and often without the markers and punctuation around it.
"""

import re
from itertools import takewhile

from app.plans.document import Document
from app.plans.parts import CELL_BORDER
from app.plans.quotes import Span

_LONGEST_ECHO = 600
_STOPS = tuple(".,;:。，；")
_QUOTE_MARKS = re.compile(r"(?: *> ?)*")
_MARKER = re.compile(r" *(?:[-*+]|\d{1,9}[.)]|#{1,6}) +(?:\[[ xX]\] +)?")
_WRAP = re.compile(r"(?<!\S)(\S+)( *\n[ \t>]*)(?=(\S+))")
_FENCE = re.compile(r"^[ \t>]*(?:(?:[-*+]|\d{1,9}[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})")
_HIDES_TEXT = re.compile(r"<!--|-->|</?private\b|\{ ?/\*|\*/ ?\}", re.IGNORECASE)
_TABLE_RULE = re.compile(r"[ >]*(?=.*\|)(?=.*-)[-|: ]+")
_MARKED_UP = re.compile(r"(`+|\*\*)([^`*\n]{1,200})\1")
_LINK_TARGET = re.compile(r"\]\(([^()\s]+)")


def fit(doc: Document, span: Span, quote: str, replacement: str) -> str:
    """The text to put in the span's place."""
    line, _ = doc.lines_of(span)
    lead = doc.text[doc.line_starts[line - 1] : span.start]
    if _is_code(doc, span):
        return replacement
    text = _without_echoes(doc, span, quote, replacement)
    text = _marked_up_as(doc.text[span.start : span.end], quote, text)
    if "\n" in text:
        return _continued(lead, text)
    return _wrapped_as(doc.text[span.start : span.end], text) if _is_one_block(doc, span) else text


def keeps_structure(doc: Document, span: Span, quote: str, text: str) -> bool:
    """Whether the tables, lists, links, code blocks and hidden text are intact with `text` in the span's place."""
    line, end_line = doc.lines_of(span)
    passage = doc.text[span.start : span.end]
    lead = doc.text[doc.line_starts[line - 1] : span.start]
    old = doc.source.lines[line - 1 : end_line]
    new = (lead + text + doc.text[span.end :].partition("\n")[0]).split("\n")
    quoted_flat = "\n" in passage and "\n" not in quote.strip() and "\n" not in text
    joins_blocks = quoted_flat and bool(text) and (_is_code(doc, span) or not _is_one_block(doc, span))
    drops_link = bool(text) and any(url not in quote and url not in text for url in _LINK_TARGET.findall(passage))
    hides_text = not _is_code(doc, span) and _hiding_marks(text) != _hiding_marks(passage)
    if joins_blocks or drops_link or hides_text or _fence_count(old) % 2 != _fence_count(new) % 2:
        return False
    return _is_code(doc, span) or (_keeps_pairs(passage, text) and _keeps_table(doc, line, old, new))


def _is_code(doc: Document, span: Span) -> bool:
    return any(block.kind == "code" for block in doc.blocks_at(*doc.lines_of(span)))


def _is_one_block(doc: Document, span: Span) -> bool:
    return len(doc.blocks_at(*doc.lines_of(span))) == 1


def _without_echoes(doc: Document, span: Span, quote: str, text: str) -> str:
    """Takes off the words, list marker or full stop with which a replacement repeats what stands around the quote."""
    before = doc.text[max(0, span.start - _LONGEST_ECHO) : span.start]
    after = doc.text[span.end : span.end + _LONGEST_ECHO]
    lead = before.rpartition("\n")[2]
    marker = _MARKER.fullmatch(_QUOTE_MARKS.sub("", lead, count=1))
    if marker and text.startswith(marker[0].lstrip()):
        text = text.removeprefix(marker[0].lstrip())
    if echoed := _shared_words(before.split(), text.split(), unless=quote):
        text = "".join(text.split(maxsplit=echoed)[echoed:])
    if echoed := _shared_words(text.split(), after.split(), unless=quote):
        text = "".join(text.rsplit(maxsplit=echoed)[:-echoed])
    adds_a_stop = text.endswith(_STOPS) and not quote.rstrip().endswith(_STOPS)
    sentence_goes_on = text.endswith(".") and after.startswith(" ") and after[1:2].islower()
    return text[:-1] if adds_a_stop and (after.startswith(_STOPS) or sentence_goes_on) else text


def _shared_words(first: list[str], second: list[str], unless: str) -> int:
    """How many words both end `first` and start `second`. One alone may be chance, as may words of the quote."""
    for count in range(min(len(first), len(second)), 1, -1):
        if first[-count:] == second[:count]:
            shared = " ".join(second[:count])
            is_echo = len(re.findall(r"\w+", shared)) > 1 and shared not in " ".join(unless.split())
            return count if is_echo else 0
    return 0


def _marked_up_as(passage: str, quote: str, text: str) -> str:
    """Gives back the code and bold marks that the quote left out, to the words that the replacement keeps."""
    if re.search(r"`|\*\*", quote + text):
        return text
    marked = {match[2]: match[0] for match in _MARKED_UP.finditer(passage)}
    if not marked:
        return text
    words = "|".join(map(re.escape, sorted(marked, key=len, reverse=True)))
    once = [each for each in marked if text.count(each) == 1]
    return re.sub(rf"(?<!\w)(?:{words})(?!\w)", lambda found: marked[found[0]] if found[0] in once else found[0], text)


def _continued(lead: str, text: str) -> str:
    """Keeps the further lines of a replacement inside the block quote in which it starts."""
    marks = lead[: len(lead) - len(_QUOTE_MARKS.sub("", lead, count=1))]
    first, *further = text.split("\n")
    if not marks or any(line.lstrip().startswith(">") for line in further):
        return text
    return "\n".join([first, *((marks + line).rstrip() for line in further)])


def _wrapped_as(passage: str, text: str) -> str:
    """Breaks the line wherever the passage did, if the words on both sides of the break are still there."""
    for last, gap, following in _WRAP.findall(passage):
        pair = re.compile(rf"(?<!\S){re.escape(last)} {re.escape(following)}(?!\S)")
        if len(found := list(pair.finditer(text))) == 1:
            text = text[: found[0].start()] + last + gap + following + text[found[0].end() :]
    return text


def _fence_count(lines: list[str]) -> int:
    return sum(1 for line in lines if _FENCE.match(line))


def _outside_fences(text: str) -> str:
    return re.sub(r"(?s)(`{3,}|~{3,}).*?\1", "", text)


def _hiding_marks(text: str) -> list[str]:
    return [mark for mark in _HIDES_TEXT.findall(re.sub(r"`[^`\n]*`", "", _outside_fences(text))) if mark != "-->"]


def _keeps_pairs(passage: str, text: str) -> bool:
    """Whether inline code and bold are as open or as closed after the text as they were after the passage."""
    old, new = _outside_fences(passage), _outside_fences(text)
    if old.count("`") % 2 != new.count("`") % 2:
        return False
    old, new = (re.sub(r"`[^`]*`", "", each) for each in (old, new))
    return old.count("**") % 2 == new.count("**") % 2


def _keeps_table(doc: Document, line: int, old: list[str], new: list[str]) -> bool:
    """Whether rows of a table are replaced by rows of as many cells. An edit that takes in the rule may reshape it."""
    lines = doc.text.split("\n") if "|" in old[0] else []
    is_header = line < len(lines) and _TABLE_RULE.fullmatch(lines[line])
    rows_above = takewhile(CELL_BORDER.search, reversed(lines[:line]))
    in_table = is_header or any(map(_TABLE_RULE.fullmatch, rows_above))
    if not in_table or any(map(_TABLE_RULE.fullmatch, old)) or new == [""]:
        return True
    rows = list(takewhile(str.strip, new))
    rows_follow = "|" in "".join(lines[line - 1 + len(old) :][:1])
    cuts_table = len(rows) < len(new) and rows_follow
    return not cuts_table and all(_cell_count(row) == _cell_count(old[0]) for row in rows)


def _cell_count(row: str) -> int:
    return len(CELL_BORDER.split(row.strip("> ").removeprefix("|").removesuffix("|")))
