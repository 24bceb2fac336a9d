"""Writes what was found as numbered lines, within a given number of characters."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Protocol

from app.deliberation.looking.outline import header_of, is_definition
from app.deliberation.looking.patterns import compiled
from app.deliberation.looking.search import MOST_FILES, Hits, rank
from app.plans import Document
from app.privacy import PrivacyFilter

LONGEST_HIT = 180
LONGEST_LINE = 1_000
LONGEST_SEARCH = 6_000
FEW_HITS = 5
MOST_LISTED = 150

Lines = set[tuple[str, int]]  # path and index


@dataclass(frozen=True)
class Excerpt:
    text: str
    shown: Lines = field(default_factory=set)


class LookupResult(Protocol):
    def excerpt(self, room: int, seen: Lines) -> Excerpt: ...


@dataclass(frozen=True)
class Remark:
    text: str

    def excerpt(self, room: int, seen: Lines) -> Excerpt:
        return Excerpt(self.text if len(self.text) <= max(room, 200) else f"{self.text[: max(room, 200)]}…")


def _clipped(line: str, longest: int) -> str:
    return line if len(line) <= longest else f"{line[:longest]}…"


@dataclass(frozen=True)
class Passages:
    """Runs of lines from files, the most telling first."""

    runs: Sequence[tuple[Document, Sequence[int]]]
    privacy: PrivacyFilter

    def excerpt(self, room: int, seen: Lines) -> Excerpt:
        parts: list[str] = []
        shown: Lines = set()
        left_out: list[str] = []
        last_path = ""
        for document, indexes in self.runs:
            path = document.path
            lines = document.text.split("\n")
            new = [at for at in indexes if lines[at].strip() and (path, at) not in seen and (path, at) not in shown]
            rows = self._rows(lines, new, room)
            if rows:
                parts += ["…" if path == last_path else f"{self.privacy(path)} ({len(lines)} lines)", *rows]
                last_path = path
                shown.update((path, at) for at in new[: len(rows)])
                room -= len(path) + sum(len(row) + 1 for row in rows)
            if len(rows) < len(new):
                left_out.append(f"{self.privacy(path)} {new[len(rows)] + 1}-{new[-1] + 1}")
                room = 0
        if left_out:
            parts.append(f"No room for: {', '.join(left_out[:8])}")
        return Excerpt("\n".join(parts) or "Shown above.", shown)

    @staticmethod
    def _rows(lines: Sequence[str], indexes: Sequence[int], room: int) -> list[str]:
        margin = min((len(lines[at]) - len(lines[at].lstrip()) for at in indexes), default=0)
        rows = []
        for at in indexes:
            row = f"{at + 1} {_clipped(lines[at][margin:].rstrip(), LONGEST_LINE)}"
            room -= len(row) + 1
            if room < 0:
                break
            rows.append(row)
        return rows


@dataclass(frozen=True)
class SearchResult:
    """A search's hits, each under the first line of its function. With less room, each file shows fewer."""

    hits: Hits
    privacy: PrivacyFilter
    # Each result is written many times over before it fits, and a header takes a walk up the file to find.
    _headers: dict[tuple[str, int], int | None] = field(default_factory=dict, init=False, compare=False)

    def excerpt(self, room: int, seen: Lines) -> Excerpt:
        if self.hits.timed_out:
            return Excerpt("The search took too long and was stopped. Try a plainer pattern.")
        if not self.hits.files:
            return Excerpt("Too many files to try. Narrow it." if self.hits.more else "No match.")
        room = min(room, LONGEST_SEARCH)
        few = sum(len(found) for _, found in self.hits.files) <= FEW_HITS
        for most, around in [*([(FEW_HITS, 3)] if few else []), (40, 0), (12, 0), (6, 0), (3, 0), (2, 0)]:
            if len(text := self._text(most, around, len(self.hits.files))) <= room:
                return Excerpt(text)
        texts = (self._text(1, 0, files) for files in range(len(self.hits.files), 0, -1))
        return Excerpt(next((text for text in texts if len(text) <= room), self._text(1, 0, 0)))

    def _text(self, most: int, around: int, files: int) -> str:
        """Writes the hits. Tests and documents get lines only while there is much room, or nothing else matches."""
        best = rank(self.hits.files[0][0].path)
        rows = []
        named = []
        for number, (document, found) in enumerate(self.hits.files):
            path = self.privacy(document.path)
            if number < files and (rank(document.path) == best or around):
                rows += [path, *self._rows(document, found[:most], around)]
                rows += [f"(+{len(found) - most} more)"] if len(found) > most else []
            else:
                named.append(f"{path} ({len(found)})")
        if named:
            rows.append(f"Also in: {', '.join(named[:12])}{' and others' if len(named) > 12 else ''}")
        if self.hits.more:
            rows.append(f"Stopped at {MOST_FILES} files, and more match. Narrow the pattern or the path.")
        return "\n".join(rows)

    def _rows(self, document: Document, found: Sequence[int], around: int) -> list[str]:
        lines = document.text.split("\n")
        for at in found:
            if (document.path, at) not in self._headers:
                self._headers[document.path, at] = header_of(lines, at)
        headers = {self._headers[document.path, at] for at in found} - {None}
        nearby = {near for at in found for near in range(max(at - around, 0), min(at + around + 1, len(lines)))}
        wanted = sorted(at for at in {*headers, *nearby} if at is not None and lines[at].strip())
        return [
            f"{at + 1} {self._hit(lines[at]) if at in found else _clipped(lines[at].strip(), 100)}" for at in wanted
        ]

    def _hit(self, line: str) -> str:
        """Of a long line, the part that matches."""
        match = compiled(self.hits.pattern).search(line.encode(errors="replace")) if len(line) > LONGEST_HIT else None
        start = len(line.encode(errors="replace")[: match.start()].decode(errors="ignore")) if match else 0
        if start < LONGEST_HIT * 2 // 3:
            return _clipped(line.strip(), LONGEST_HIT)
        return f"…{_clipped(line[start - LONGEST_HIT // 3 :].strip(), LONGEST_HIT)}"


def definitions(document: Document) -> list[int]:
    return [at for at, line in enumerate(document.text.split("\n")) if is_definition(line)]


def listing(paths: Iterable[str], privacy: PrivacyFilter) -> Remark:
    """Files by folder. Of too many, only the folders and how many files each holds."""
    paths = sorted(paths, key=lambda path: path.rpartition("/")[::2])
    if len(paths) <= MOST_LISTED:
        folders = groupby(paths, key=lambda path: path.rpartition("/")[0])
        rows = [f"{name}/: {' '.join(path.rpartition('/')[2] for path in inside)}" for name, inside in folders]
        return Remark(privacy("\n".join(rows)) or "No such files.")
    counts: Counter[str] = Counter()
    for depth in (6, 4, 3, 2, 1):
        counts = Counter("/".join(path.split("/")[:-1][:depth]) for path in paths)
        if len(counts) <= MOST_LISTED // 2:
            break
    rows = [f"{name}/ ({count})" for name, count in counts.items()]
    return Remark(privacy(f"{len(paths)} files, too many to name. Folders: {' '.join(rows[:MOST_LISTED])}"))


def fit(results: Sequence[tuple[str, LookupResult]], room: int, seen: Lines) -> str:
    """Each result under its heading. Small ones leave the rest of their share to the others. Adds to `seen`."""
    needs = [len(result.excerpt(room, seen).text) for _, result in results]
    shares = {}
    left = room
    for place, index in enumerate(sorted(range(len(results)), key=needs.__getitem__)):
        shares[index] = min(needs[index], left // (len(results) - place))
        left -= shares[index]
    parts = []
    spare = left
    for index, (heading, result) in enumerate(results):
        excerpt = result.excerpt(shares[index] + spare, seen)
        spare = max(0, spare + shares[index] - len(excerpt.text))
        seen |= excerpt.shown
        parts.append(f"## {heading}\n{excerpt.text}")
    return "\n\n".join(parts)
