"""A code change as a model may see it: filtered, split into parts, and searchable for quotes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from app.ledger.finalize_result import CodeQuote, SkipReason
from app.privacy import PrivacyFilter

PART_CHARS = 120_000
LINE_CHARS = 4_000
SHORTEST_QUOTE = 6
HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")


class DiffLine(NamedTuple):
    sign: str  # "+", "-", " ", or "@" for a heading
    number: int
    text: str


@dataclass(frozen=True)
class FilePatch:
    """A file's diff, or a run of its lines."""

    path: str
    lines: Sequence[DiffLine]

    @cached_property
    def text(self) -> str:
        return "\n".join([f"=== {self.path}", *(line.sign + line.text for line in self.lines)])

    def find(self, quote: str, *, removed: bool) -> CodeQuote | None:
        """Where the quote is, ignoring white space: in the deleted lines if `removed`, or else in the others."""
        lines = [line for line in self.lines if line.sign in ("-" if removed else "+ ")]
        squeezed = ["".join(line.text.split()) for line in lines]
        whole = "".join(squeezed)
        for form in (quote, re.sub(r"(?m)^[+-]", "", quote)):
            wanted = "".join(form.split())
            if len(wanted) >= SHORTEST_QUOTE and (start := whole.find(wanted)) >= 0:
                for line, text in zip(lines, squeezed, strict=True):
                    start -= len(text)
                    if start < 0:
                        return CodeQuote(self.path, line.number, " ".join(form.split()), removed)
        return None

    def around(self, number: int, reach: int) -> "FilePatch":
        return FilePatch(self.path, [line for line in self.lines if abs(line.number - number) <= reach])


@dataclass
class Diff:
    privacy: PrivacyFilter
    files: list[FilePatch] = field(default_factory=list)
    skipped: dict[str, SkipReason] = field(default_factory=dict)

    @property
    def hidden(self) -> list[str]:
        return [path for path, why in self.skipped.items() if why == "hidden"]

    def add(self, path: str, status: str, patch: str, previous: str | None) -> None:
        heading = DiffLine("@", 0, self.privacy(f" {status}, from {previous}" if previous else f" {status}"))
        self.files.append(FilePatch(self.privacy(path), [heading, *self._lines(patch)]))

    def _lines(self, patch: str) -> Iterator[DiffLine]:
        raw = [line for line in patch.replace("\r", "").split("\n") if line and not line.startswith("\\")]
        # Without the signs, which would hide a key that spans several lines from the filter.
        clean = self.privacy("\n".join(line[1:] for line in raw)).split("\n")
        old = new = 0
        for line, text in zip(raw, clean, strict=False):
            if hunk := HUNK.match(line):
                old = int(hunk[1])
                new = int(hunk[2])
            for start in range(0, len(text) or 1, LINE_CHARS):
                yield DiffLine(line[0], old if line[0] == "-" else new, text[start : start + LINE_CHARS])
            if line[0] in "- ":
                old += 1
            if line[0] in "+ ":
                new += 1

    def parts(self) -> list[list[FilePatch]]:
        """The diff in parts that each fit one call. A file is divided only if it is larger than a part."""
        parts: list[list[FilePatch]] = []
        room = 0
        files = sorted(self.files, key=lambda file: file.path)
        for patch in chain.from_iterable(map(_divided, files)):
            if len(patch.text) > room:
                parts.append([])
                room = PART_CHARS
            parts[-1].append(patch)
            room -= len(patch.text)
        return parts


def _divided(file: FilePatch) -> Iterator[FilePatch]:
    start = size = 0
    for index, line in enumerate(file.lines):
        length = len(line.text) + 2  # with its sign and its line break
        if size + length > PART_CHARS:
            yield FilePatch(file.path, file.lines[start:index])
            start = index
            size = 0
        size += length
    yield FilePatch(file.path, file.lines[start:])
