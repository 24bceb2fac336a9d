"""A plan of several files, as one document."""

import hashlib
import posixpath
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from app.plans.blocks import Block
from app.plans.document import Anchor, Document
from app.plans.source import Source
from app.privacy import Filtered, PrivacyFilter

# With the count of lines, a stored text splits into the same files, whatever they hold.
_HEADER = re.compile(r"=== File: (.+) \((\d{1,9}) lines\) ===")


@dataclass(frozen=True, repr=False)
class JoinedDocument(Document):
    """Files that were each read and filtered alone, so that nothing in one can hide a part of another.

    `text` has each file under a header line. Its blocks count the lines of `text`, and its anchors those of their file.
    """

    members: tuple[Document, ...] = ()
    labels: tuple[str, ...] = ()  # their paths, filtered

    @property
    def files(self) -> tuple[Document, ...]:
        return self.members

    @cached_property
    def blocks(self) -> list[Block]:
        blocks = []
        for file, name, offset in zip(self.files, self._names, self._offsets, strict=True):
            if file is not self.files[0]:  # the main file may be renamed freely, as a plan of one file may
                blocks.append(Block("heading", offset, offset, name, f"File: {name}"))
            for block in file.blocks:
                section = f"{block.section} (in {name})" if block.section else name
                blocks.append(Block(block.kind, block.line + offset, block.end_line + offset, section, block.substance))
        return blocks

    @cached_property
    def substance_digest(self) -> str:
        parts = [*self._names[1:], *(file.substance_digest for file in self.files)]
        return hashlib.sha256("\0".join(parts).encode()).hexdigest()

    @cached_property
    def title(self) -> str:
        return self.files[0].title

    def find(self, quote: str, near: int | None = None, file: str = "") -> Anchor | None:
        """Looks in `file` first, then in the files that have the quote word for word, then in the rest."""
        if near and not file:
            file = self.paths[0]

        def rank(each: Document) -> tuple[bool, bool]:
            return each.path != file, next(each.finder.exact(quote), None) is None

        for each in sorted(self.files, key=rank):
            if anchor := each.find(quote, near if each.path == file else None):
                return replace(anchor, file=each.path)
        return None

    def file_named_in(self, remark: str) -> str:
        spots = []
        for file, name in zip(self.files, self._names, strict=True):
            if found := re.search(rf"(?<![\w.-]){re.escape(name.replace('../', ''))}\b", remark):
                spots.append((found.start(), file.path))
        return min(spots)[1] if spots else ""

    def conceals(self, quote: str) -> bool:
        return any(file.conceals(quote) for file in self.files) and not self.find(quote)

    def place_of(self, line: int) -> tuple[str, int]:
        index = bisect_right(self._offsets, line) - 1
        return self.files[index].path, line - self._offsets[index]

    def lines_before(self, file: str) -> int:
        return self._offsets[self.paths.index(file)]

    @cached_property
    def _offsets(self) -> list[int]:
        return _header_lines(self.files)

    @cached_property
    def _names(self) -> list[str]:
        """Each file's path as seen from the main one, which stays the same when the folder moves."""
        folder = posixpath.dirname(f"/{self.labels[0]}")
        return [posixpath.relpath(f"/{label}", folder) for label in self.labels]


def join(path: str, files: Sequence[Document], privacy: PrivacyFilter) -> Document:
    """The plan named `path`, the main file first. A single file stays as it is, with its own path and digest."""
    if len(files) == 1:
        return files[0]
    files = [replace(file, is_task_file=file.path.lower().endswith("/tasks.md")) for file in files]
    labels = tuple(" ".join(privacy(file.path).split()) for file in files)
    shown: list[str] = []
    written: list[str] = []
    for file, label in zip(files, labels, strict=True):
        header = f"=== File: {label} ({_line_count(file)} lines) ==="
        shown += [header, file.text]
        written += [header, *file.source.lines]
    withheld = tuple(
        replace(span, line=span.line + offset, end_line=span.end_line + offset)
        for file, offset in zip(files, _header_lines(files), strict=True)
        for span in file.withheld
    )
    text = Filtered("\n".join(shown))
    return JoinedDocument(path, text, withheld, Source("\n".join(written)), members=tuple(files), labels=labels)


def restore(path: str, text: str, privacy: PrivacyFilter) -> Document:
    """A plan of one file or of several, from the `text` that was stored for it."""
    parts = list(_split(text.split("\n")))
    is_whole = sum(len(lines) + 1 for _, lines in parts) == text.count("\n") + 1
    if len(parts) < 2 or not is_whole:
        return Document.of(path, text, privacy)
    return join(path, [Document.of(label, "\n".join(lines), privacy) for label, lines in parts], privacy)


def without_files(document: Document, is_left_out: Callable[[str], bool], privacy: PrivacyFilter) -> Document | None:
    """The same version of a plan, less some of its files. None if no file is left."""
    kept = [file for file in document.files if not is_left_out(file.path)]
    if len(kept) == len(document.files):
        return document
    return join(document.path, kept, privacy).as_version(document.digest) if kept else None


def _split(lines: list[str]) -> Iterator[tuple[str, list[str]]]:
    start = 0
    while start < len(lines) and (header := _HEADER.fullmatch(lines[start])):
        end = start + 1 + int(header[2])
        yield header[1], lines[start + 1 : end]
        start = end


def _line_count(file: Document) -> int:
    return file.text.count("\n") + 1


def _header_lines(files: Sequence[Document]) -> list[int]:
    return list(accumulate((_line_count(file) + 1 for file in files[:-1]), initial=1))
