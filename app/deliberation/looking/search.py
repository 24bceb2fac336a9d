"""Searches the filtered text. The engine only proposes files, so no hit and no count tells of a withheld value."""

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import islice

from app.deliberation.looking.patterns import LONGEST_PATTERN, compiled
from app.deliberation.repository import NOT_TEXT, Repository, is_document
from app.plans import Document
from app.privacy import PLACEHOLDER

MOST_FILES = 30
MOST_FILES_TRIED = 200
MOST_MATCHES_A_FILE = 300

_PLACEHOLDER = re.compile(PLACEHOLDER.pattern.encode())
_TEST = re.compile(r"(?:^|/)(?:tests?|specs?|__tests__|e2e|mocks?)/|(?:^|/)test_|[._-](?:test|spec)s?\.|Tests?\.")
_BULK = re.compile(
    r"(?:^|/)(?:vendor|third_party|node_modules|dist|gen|generated|locales?|i18n|lang|testdata|fixtures|__snapshots__)/"
    r"|\.(?:min\.\w+|pb\.(?:gw\.)?go|po|snap|sum)$|_pb2?\.\w+$|-lock\.\w+$|(?i:(?:^|/)change(?:s|log))"
)


@dataclass(frozen=True)
class Query:
    pattern: str
    wanted: Callable[[str], bool]


@dataclass
class Hits:
    files: list[tuple[Document, list[int]]] = field(default_factory=list)  # with the indexes of matching lines
    more: bool = False  # it stopped at MOST_FILES
    timed_out: bool = False
    skipped: list[str] = field(default_factory=list)  # may match, but are not readable text; a model is not told
    pattern: str = ""


def scope(paths: str) -> Callable[[str], bool]:
    """Whether a path is among these files, folders or globs. One that starts with `!` is left out."""
    parts = re.findall(r"(?:\{[^{}]*+\}|[^\s,|])++", paths[:LONGEST_PATTERN])
    wanted = _any_of([part for part in parts if part[0] != "!"] or ["*"])
    unwanted = _any_of([part[1:] for part in parts if part[0] == "!"])
    with_spaces = _any_of([paths[:LONGEST_PATTERN]] if len(parts) > 1 else [])
    return lambda path: with_spaces(path) or (wanted(path) and not unwanted(path))


def _any_of(parts: Sequence[str]) -> Callable[[str], bool]:
    globs = []
    for part in parts:
        part = part.removeprefix("./").strip("/").replace("**/", "*").replace("[", "[[]")
        if re.fullmatch(r"\.\w+", part):  # a suffix, or a folder such as .github
            part = f"*{part}"
        if braces := re.search(r"\{([^{}]*+)\}", part):
            globs += [part.replace(braces[0], choice) for choice in braces[1].split(",")]
        else:
            globs.append(part)
    shapes = [f"*/{'*' if glob in ('', '.') else glob}/*" for glob in globs]
    return lambda path: any(fnmatchcase(f"/{path}/", shape) for shape in shapes)


def rank(path: str) -> int:
    """The product's own code comes first, then tests, documents, and what is generated or vendored."""
    if _BULK.search(path):
        return 3
    if is_document(path):
        return 2
    return 1 if _TEST.search(path) else 0


def matching_lines(document: Document, pattern: str) -> list[int]:
    """The indexes of matching lines. A match that touches a placeholder is left out: it could reveal the value."""
    text = document.text.encode(errors="replace")
    margin = int("\\b" in pattern.lower())  # a word boundary looks at the next character
    withheld = [(each.start() - margin, each.end() + margin) for each in _PLACEHOLDER.finditer(text)]
    found: dict[int, None] = {}
    line = done = 0
    for match in islice(compiled(pattern).finditer(text), MOST_MATCHES_A_FILE):
        start, end = match.span()
        line += text.count(b"\n", done, start)
        done = start
        on_a_blank_line = not text[max(start - 1, 0) : end + 1].strip(b"\n")
        if not on_a_blank_line and not any(start < right and left < end for left, right in withheld):
            found[line] = None
    return list(found)


async def search(repository: Repository, queries: Sequence[Query]) -> list[Hits]:
    """One pass of the engine serves them all."""
    proposed = await repository.candidates([query.pattern for query in queries])
    return [await confirm(repository, query, paths) for query, paths in zip(queries, proposed, strict=True)]


async def confirm(repository: Repository, query: Query, proposed: Sequence[str] | None) -> Hits:
    if proposed is None:
        return Hits(timed_out=True)
    waiting = await asyncio.to_thread(_best_first, repository, query, proposed)
    hits = Hits(more=len(waiting) > MOST_FILES_TRIED, pattern=query.pattern)
    del waiting[MOST_FILES_TRIED:]
    while waiting and len(hits.files) <= MOST_FILES:
        wanted = MOST_FILES + 1 - len(hits.files)
        documents = await repository.documents(waiting[:wanted])
        hits.skipped += [path for path in waiting[:wanted] if path not in documents and not NOT_TEXT.search(path)]
        del waiting[:wanted]
        hits.files += await asyncio.to_thread(_matching, list(documents.values()), query.pattern)
    hits.more = hits.more or len(hits.files) > MOST_FILES
    del hits.files[MOST_FILES:]
    return hits


def _best_first(repository: Repository, query: Query, paths: Sequence[str]) -> list[str]:
    return sorted(filter(repository.readable, filter(query.wanted, paths)), key=lambda path: (rank(path), path))


def _matching(documents: Sequence[Document], pattern: str) -> list[tuple[Document, list[int]]]:
    return [(document, lines) for document in documents if (lines := matching_lines(document, pattern))]
