"""What a role may ask to see of the repository, and how it is looked up."""

import asyncio
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, Field

from app.deliberation.looking.excerpts import (
    Lines,
    LookupResult,
    Passages,
    Remark,
    SearchResult,
    definitions,
    fit,
    listing,
)
from app.deliberation.looking.outline import is_definition, passage
from app.deliberation.looking.patterns import is_valid, loosened, usable
from app.deliberation.looking.places import place
from app.deliberation.looking.quoting import locate
from app.deliberation.looking.search import Hits, Query, matching_lines, scope, search
from app.deliberation.repository import Repository
from app.ledger.findings import Citation
from app.ledger.reviews import CodeCheck
from app.plans import Document
from app.privacy import Filtered

MOST_LOOKUPS = 16
MOST_PASSAGES = 12
READ_WHOLE = 12_000
AROUND_A_CITATION = 20
ROOM_FOR_CITATIONS = 24_000


class Lookup(BaseModel):
    action: Literal["search", "read", "list"] = Field(
        description="search: the lines that match `pattern`, each under the first line of its function. "
        "read: the `lines` of one file, or else the whole functions in which `pattern` matches, or else all of it. "
        "list: file names."
    )
    pattern: str = Field(
        default="", description="An RE2 regular expression for one line; `(?i)` ignores case. Or empty."
    )
    path: str = Field(
        default="", description="A file, or folders and globs (`src *.sql !*_test.go`). Empty for everywhere."
    )
    lines: str = Field(default="", description="For read, such as `40-95, 210-260`. Or empty.")

    def with_lines_apart(self) -> "Lookup":
        path, lines = place(self.path)
        return self.model_copy(update={"path": path, "lines": self.lines or lines})


@dataclass
class Coverage:
    """How much was looked at, and what could not be."""

    searches: int = 0
    files: set[str] = field(default_factory=set)
    unreadable: set[str] = field(default_factory=set)
    timed_out: int = 0
    unproved: int = 0
    without_pictures: set[str] = field(default_factory=set)  # roles whose model could not be sent them


@dataclass
class Explorer:
    """Looks things up for one piece of work. `own_paths` are its plan's files, which roles have read already."""

    repository: Repository
    own_paths: Sequence[str] = ()
    coverage: Coverage = field(default_factory=Coverage)

    async def look_up(self, lookups: Sequence[Lookup], room: int, seen: Lines) -> Filtered:
        """About `room` characters of excerpts. Lines in `seen` are not shown again, and new ones are added to it."""
        asked = list({self._heading(each): each.with_lines_apart() for each in lookups}.items())
        taken = asked[:MOST_LOOKUPS]
        hits = await self._search({heading: each for heading, each in taken if self._needs_a_search(each)})
        results = [
            (heading + self._caveat(each, hits.get(heading)), await self._result(each, hits.get(heading)))
            for heading, each in taken
        ]
        if len(asked) > MOST_LOOKUPS:
            results.append(("the rest", Remark(f"Not looked up: a turn takes {MOST_LOOKUPS} lookups at most.")))
        return await self.show(results, room, seen)

    async def around(self, citations: Sequence[Citation], seen: Lines) -> Filtered:
        citations = [citation for citation in citations if self.repository.in_view(citation.path)]
        documents = await self.repository.documents([citation.path for citation in citations])
        results: list[tuple[str, LookupResult]] = []
        shown = set(seen)
        for citation in citations:
            document = documents.get(citation.path)
            found = document and locate(document, citation.anchor.quote, citation.anchor.line)
            heading = f"{self.repository.privacy(citation.path)}, line {(found or citation.anchor).line}"
            if document is None or not found:
                results.append((heading, Remark("The quote is no longer there.")))
            elif (citation.path, found.line - 1) not in shown:
                lines = passage(document.text.split("\n"), found.line - 1, AROUND_A_CITATION)
                shown.update((citation.path, at) for at in lines)
                results.append((heading, Passages([(document, lines)], self.repository.privacy)))
        return await self.show(results, ROOM_FOR_CITATIONS, seen)

    async def _search(self, lookups: Mapping[str, Lookup]) -> dict[str, Hits]:
        """Runs the searches. One with no match is tried more loosely, or a model would think the name unused."""
        strict = {key: Query(usable(each.pattern), self._scope(each)) for key, each in lookups.items()}
        found = dict(zip(strict, await search(self.repository, list(strict.values())), strict=True))
        loose = {
            key: Query(pattern, strict[key].wanted)
            for key, hits in found.items()
            if not (hits.files or hits.timed_out) and (pattern := loosened(lookups[key].pattern))
        }
        retried = zip(loose, await search(self.repository, list(loose.values())), strict=True)
        found |= {key: hits for key, hits in retried if hits.files}
        self.coverage.searches += len(found)
        self.coverage.timed_out += sum(hits.timed_out for hits in found.values())
        self.coverage.unreadable.update(path for hits in found.values() for path in hits.skipped)
        return found

    async def show(self, results: Sequence[tuple[str, LookupResult]], room: int, seen: Lines) -> Filtered:
        text = await asyncio.to_thread(fit, results, room, seen)
        self.coverage.files.update(path for path, _ in seen)
        return Filtered(text)

    def code_check(self) -> CodeCheck:
        coverage = self.coverage
        return CodeCheck(
            holds=self._what_is_held(),
            searches=coverage.searches,
            files=sorted(coverage.files),
            unreadable=sorted(coverage.unreadable),
            left_out=len(self.repository.left_out),
            cut_short=self.repository.cut_short,
            timed_out=coverage.timed_out,
            unproved=coverage.unproved,
        )

    def _what_is_held(self) -> Literal["code", "documents", "unsearched"]:
        if not self.repository.has_code:
            return "documents"
        return "code" if self.repository.searchable else "unsearched"

    def everywhere(self, pattern: str) -> Query:
        return Query(pattern, lambda path: path not in self.own_paths)

    def passages(self, files: Sequence[tuple[Document, list[int]]]) -> Passages:
        """The functions around these lines. Lines that are definitions come first."""
        spots = []
        for document, indexes in files:
            lines = document.text.split("\n")
            spots += [(not is_definition(lines[at]), document, lines, at) for at in indexes]
        runs: list[tuple[Document, list[int]]] = []
        for _, document, lines, at in sorted(spots, key=lambda spot: spot[0]):
            if len(runs) < MOST_PASSAGES and not any(known is document and at in run for known, run in runs):
                runs.append((document, passage(lines, at)))
        return Passages(runs, self.repository.privacy)

    def _heading(self, lookup: Lookup) -> str:
        words = [lookup.action, lookup.pattern and f"/{lookup.pattern}/", lookup.path, lookup.lines]
        return " ".join(self.repository.privacy(" ".join(words)).split())[:300]

    def _needs_a_search(self, lookup: Lookup) -> bool:
        if lookup.action == "list" or not lookup.pattern.strip():
            return False
        return lookup.action == "search" or len(self.repository.named(lookup.path)) != 1

    def _caveat(self, lookup: Lookup, hits: Hits | None) -> str:
        if hits and hits.files and hits.pattern != usable(lookup.pattern):
            return f" (no match as written, so read as /{self.repository.privacy(hits.pattern)}/)"
        return (
            " (not valid RE2, so taken literally)" if hits and not hits.files and not is_valid(lookup.pattern) else ""
        )

    def _scope(self, lookup: Lookup) -> Callable[[str], bool]:
        named = set(self.repository.named(lookup.path))
        within = scope(lookup.path)
        return lambda path: path not in self.own_paths and (path in named or within(path))

    async def _result(self, lookup: Lookup, hits: Hits | None) -> LookupResult:
        repository = self.repository
        if hits and hits.files and lookup.action == "read":
            return self.passages(hits.files)
        if hits and not hits.files and not hits.timed_out and not any(map(self._scope(lookup), repository.paths)):
            return Remark("No file has such a path.")
        if hits:
            return SearchResult(hits, repository.privacy)
        named = repository.named(lookup.path)
        if lookup.action == "read" and len(named) == 1:
            return await self._read(named[0], lookup)
        if lookup.action == "search":
            return Remark("A search needs a pattern.")
        return await asyncio.to_thread(self._listing, lookup)

    def _listing(self, lookup: Lookup) -> Remark:
        paths = list(filter(scope(lookup.path), self.repository.paths))
        if lookup.action == "read" and not paths:
            paths = self.repository.named(lookup.path.rpartition("/")[2])
            return Remark(f"There is no such file. Namesakes: {listing(paths, self.repository.privacy).text}")
        return listing(paths, self.repository.privacy)

    async def _read(self, path: str, lookup: Lookup) -> LookupResult:
        document = await self.repository.document(path)
        if document is None:
            self.coverage.unreadable.add(path)
            return Remark("It cannot be shown: it is empty, not text, or too large.")
        count = document.text.count("\n") + 1
        if ranges := _line_ranges(lookup.lines, count):
            return Passages([(document, each) for each in ranges], self.repository.privacy)
        if lookup.pattern.strip():
            readings = filter(None, [usable(lookup.pattern), loosened(lookup.pattern)])
            found = next(filter(None, (matching_lines(document, each) for each in readings)), [])
            return self.passages([(document, found)]) if found else Remark("No match in that file.")
        overview = definitions(document) if len(document.text) > READ_WHOLE else []
        return Passages([(document, overview), (document, range(count))], self.repository.privacy)


def _line_ranges(typed: str, count: int) -> list[range]:
    ranges = []
    for first, last in re.findall(r"(\d{1,7})(?:\s*[-–:.]+\s*L?(\d{1,7}))?", typed)[:MOST_PASSAGES]:
        start, stop = (int(first), int(last)) if last else (int(first) - 15, int(first) + 25)
        ranges.append(range(max(start - 1, 0), min(stop, count)))
    return [each for each in ranges if each]
