"""Where Markdown holds code."""

import re
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator

_FENCE = re.compile(r"^[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]) +)?(`{3,}+(?![^`\n]*+`)|~{3,}+)(.*)", re.MULTILINE)
_TICKS_OR_BLANK = re.compile(r"`+|\n[ \t\r]*+(?=\n)")


def _fences(text: str) -> Iterator[tuple[int, int]]:
    """Offsets of each closed Markdown code fence, from the start of its first line to the end of its last."""
    opener = None
    for match in _FENCE.finditer(text):
        if opener is None:
            above = text[text.rfind("\n", 0, max(match.start() - 1, 0)) + 1 : match.start()].strip()
            underlines_a_title = match[1][0] == "~" and not match[2].strip() and 3 < len(above) <= len(match[1])
            opener = None if underlines_a_title else match
        elif match[1].startswith(opener[1]) and not match[2].strip():
            yield opener.start(), match.end()
            opener = None


class MarkdownCode:
    """Where a text holds fenced or inline code."""

    def __init__(self, text: str) -> None:
        self._spans: list[tuple[int, int]] = []
        done = 0
        for start, end in _fences(text):
            self._spans += [*_code_spans(text, done, start), (start, end)]
            done = end
        self._spans += _code_spans(text, done, len(text))

    def around(self, offset: int) -> tuple[int, int] | None:
        index = bisect_right(self._spans, offset, key=lambda span: span[0]) - 1
        return self._spans[index] if index >= 0 and offset < self._spans[index][1] else None


def _code_spans(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Pairs each run of backticks with the next run of that length in its paragraph."""
    runs = []
    alike: dict[tuple[int, int], deque[re.Match[str]]] = defaultdict(deque)
    paragraph = 0
    for match in _TICKS_OR_BLANK.finditer(text, start, end):
        if match[0][0] == "\n":
            paragraph += 1
        else:
            peers = alike[paragraph, len(match[0])]
            peers.append(match)
            runs.append(peers)
    for peers in runs:
        run = peers.popleft()
        if run.start() >= start and peers and text[run.start() - 1 : run.start()] != "\\":
            start = peers[0].end()
            yield run.start(), start
