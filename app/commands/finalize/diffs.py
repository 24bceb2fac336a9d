"""A code change as a model may see it: filtered, split into parts, and searchable for quotes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import unified_diff
from functools import cached_property
from typing import Literal, NamedTuple

from app.config import RepoConfig
from app.deliberation.repository import CREDENTIAL_FILE, NOT_TEXT
from app.plans.source import Source
from app.privacy import PrivacyFilter

LARGEST_FILE = 1024 * 1024
PART_CHARS = 120_000
LINE_CHARS = 4_000
SHORTEST_QUOTE = 6
HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
Skip = Literal["hidden", "credentials", "not code", "too large"]


class Line(NamedTuple):
    sign: str  # "+", "-", " ", or "@" for a heading
    number: int
    text: str


@dataclass(frozen=True)
class Evidence:
    path: str
    line: int
    quote: str
    removed: bool
    outside: bool = False  # it is in the tree, and not in the diff


@dataclass(frozen=True)
class Piece:
    """A file's diff, or a run of its lines."""

    path: str
    lines: Sequence[Line]

    @cached_property
    def text(self) -> str:
        return "\n".join([f"=== {self.path}", *(line.sign + line.text for line in self.lines)])

    def find(self, quote: str, *, removed: bool) -> Evidence | None:
        """Ignores white space. Deleted code counts only as proof of a removal, and other code never does."""
        lines = [line for line in self.lines if line.sign in ("-" if removed else "+ ")]
        squeezed = ["".join(line.text.split()) for line in lines]
        whole = "".join(squeezed)
        for form in (quote, re.sub(r"(?m)^[+-]", "", quote)):
            wanted = "".join(form.split())
            if len(wanted) >= SHORTEST_QUOTE and (start := whole.find(wanted)) >= 0:
                for line, text in zip(lines, squeezed, strict=True):
                    if (start := start - len(text)) < 0:
                        return Evidence(self.path, line.number, " ".join(form.split()), removed)
        return None

    def around(self, number: int, reach: int) -> "Piece":
        return Piece(self.path, [line for line in self.lines if abs(line.number - number) <= reach])


def reason_to_skip(config: RepoConfig, *paths: str) -> Skip | None:
    if any(config.is_hidden(path) for path in paths if path):
        return "hidden"
    if any(map(CREDENTIAL_FILE.search, paths)):
        return "credentials"
    return "not code" if NOT_TEXT.search(paths[0]) else None


def patch_between(old: bytes, new: bytes) -> str | None:
    """None if either is not text."""
    before, after = Source.decode(old), Source.decode(new)
    if before is None or after is None:
        return None
    sides = [source.text.removesuffix("\n").split("\n") if source.text else [] for source in (before, after)]
    return "\n".join(list(unified_diff(sides[0], sides[1], lineterm=""))[2:])


@dataclass
class Diff:
    privacy: PrivacyFilter
    files: list[Piece] = field(default_factory=list)
    skipped: dict[str, Skip] = field(default_factory=dict)

    @property
    def hidden(self) -> list[str]:
        return [path for path, why in self.skipped.items() if why == "hidden"]

    def add(self, path: str, status: str, patch: str | None, previous: str | None = None) -> None:
        if patch is None:
            self.skipped[path] = "not code"
            return
        heading = Line("@", 0, self.privacy(f" {status}, from {previous}" if previous else f" {status}"))
        self.files.append(Piece(self.privacy(path), [heading, *self._lines(patch)]))

    def _lines(self, patch: str) -> Iterator[Line]:
        raw = [line for line in patch.replace("\r", "").split("\n") if line and not line.startswith("\\")]
        # Without the signs, which would hide a key that spans several lines from the filter.
        clean = self.privacy("\n".join(line[1:] for line in raw)).split("\n")
        old = new = 0
        for line, text in zip(raw, clean, strict=False):
            if hunk := HUNK.match(line):
                old, new = int(hunk[1]), int(hunk[2])
            for start in range(0, len(text) or 1, LINE_CHARS):
                yield Line(line[0], old if line[0] == "-" else new, text[start : start + LINE_CHARS])
            old, new = old + (line[0] in "- "), new + (line[0] in "+ ")

    def parts(self) -> list[list[Piece]]:
        """Every line is in exactly one. A file is divided only if it is larger than a part."""
        parts: list[list[Piece]] = []
        room = 0
        for piece in (piece for file in sorted(self.files, key=lambda file: file.path) for piece in _divided(file)):
            if len(piece.text) > room:
                parts.append([])
                room = PART_CHARS
            parts[-1].append(piece)
            room -= len(piece.text)
        return parts


def _divided(file: Piece) -> Iterator[Piece]:
    start = size = 0
    for index, line in enumerate(file.lines):
        if (size := size + len(line.text) + 2) > PART_CHARS:
            yield Piece(file.path, file.lines[start:index])
            start, size = index, len(line.text) + 2
    yield Piece(file.path, file.lines[start:])
