"""Finds the file and the lines of a proof that a model retyped, where it should have copied them.

Only layout may differ. Every name, number and operator must be the file's, in order, and the file's lines are cited.
"""

import html
import re
import unicodedata
from bisect import bisect_right
from itertools import accumulate

from app.deliberation.looking.places import place
from app.deliberation.looking.quoting import LINE_NUMBER, MOST_LINES, SHORTEST_PART
from app.deliberation.repository import Repository, is_document
from app.plans import Anchor, Document

LONGEST_QUOTE = 2_000
MOST_PLACES = 50

_AFTER_A_PATH = re.compile(r"(?<=\w)(?:\s+\(.*\)|,?\s+lines? \d.*|(?:::?|#)[A-Za-z_][\w.:()]*)$")
_DIFF_MARK = re.compile(r"^[+-](?=\s)", re.MULTILINE)
_REMARK = re.compile(r"(?<=\S)[ \t]+(?:#|//|--|<-+|←) [\w`]+ [A-Za-z`].*$", re.MULTILINE)
_COMMENT_MARK = re.compile(r"^\s*(?:#+|//+|--|\*)(?=\s)")
_GAP = re.compile(r"(?<![\w.])(?:\.\.\.|…)(?![\w.])")
_TOKEN = re.compile(r"\w+|[-+*/%<>=!&|^~]+|[^\s,;]")


def files_meant(repository: Repository, written: str) -> list[str]:
    """The files for a path with other slashes or letter case, folders before it, or a function's name after it."""
    path = place(_AFTER_A_PATH.sub("", written[:LONGEST_QUOTE].strip("`\"' "))).path
    if written in repository.sizes or path in repository.sizes:
        return [path] if repository.readable(path) else []
    wanted = _comparable(path.replace("\\", "/").removeprefix("./"))
    known = {each: _comparable(each) for each in repository.paths}
    found = [each for each, ending in known.items() if wanted.endswith(ending) or ending.endswith(wanted)]
    return sorted(found, key=len, reverse=True)


def _comparable(path: str) -> str:
    return "/" + unicodedata.normalize("NFC", path).lower()


def locate_retyped(document: Document, quote: str, near: int) -> Anchor | None:
    """Allows for rewrapped code and comments, escapes, marks of a diff, `...` in a line, and a remark after it."""
    if is_document(document.path) or len(quote) > LONGEST_QUOTE:
        return None
    lines = document.text.split("\n")
    by_line = [_tokens(line) for line in lines]
    text = "".join(by_line) + " "
    starts = list(accumulate(map(len, by_line), initial=0))
    for reading in _readings(quote):
        spans = [(bisect_right(starts, start), bisect_right(starts, end)) for start, end in _spans(text, reading)]
        for first, last in sorted(spans, key=lambda span: abs(span[0] - near)):
            words = " ".join(" ".join(lines[first - 1 : last]).split())
            if last - first < MOST_LINES and len(words) <= LONGEST_QUOTE and (found := document.find(words, first)):
                return found
    return None


def _readings(quote: str) -> list[str]:
    unescaped = html.unescape(quote.replace("\\n", "\n").replace("\\t", "\t"))
    unmarked = _DIFF_MARK.sub("", LINE_NUMBER.sub("", unescaped))
    return list(dict.fromkeys([quote, unescaped, unmarked, _REMARK.sub("", unmarked)]))


def _tokens(code: str) -> str:
    """Each token after a space, without the commas, semicolons and comment marks that depend on where lines break."""
    lines = (_COMMENT_MARK.sub("", line) for line in code.split("\n"))
    return "".join(f" {token}" for line in lines for token in _TOKEN.findall(line))


def _spans(text: str, quote: str) -> list[tuple[int, int]]:
    """The first and last offset of each place that has the quote's parts in order."""
    parts = [tokens for part in _GAP.split(quote) if (tokens := _tokens(part))]
    if max((len(part.replace(" ", "")) for part in parts), default=0) < SHORTEST_PART:
        return []
    spans: list[tuple[int, int]] = []
    start = text.find(f"{parts[0]} ")
    while start >= 0 and len(spans) < MOST_PLACES:
        end = start
        for part in parts:
            found = text.find(f"{part} ", end)
            if found < 0:
                return spans
            end = found + len(part)
        spans.append((start, end - 1))
        start = text.find(f"{parts[0]} ", start + 1)
    return spans
