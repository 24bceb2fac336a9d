"""Decides whether an edit can be a GitHub suggestion, which replaces whole lines at a click with nobody checking."""

import hashlib
from dataclasses import dataclass

from app.plans.document import Document
from app.plans.edits import Edit, Placed, changes_words, place
from app.plans.source import BOM

LONGEST = 12_000  # characters; a comment that is too long gets cut, and half a suggestion would be committed as it is


@dataclass(frozen=True)
class Suggestion:
    """New text for some lines of one file. It is right only for the bytes that git names `blob`."""

    path: str
    blob: str
    line: int
    end_line: int
    text: str

    def still_fits(self, doc: Document) -> bool:
        """Whether the file is the same, and config has not come to withhold something on these lines."""
        files = [file for file in doc.files if file.path == self.path and _blob(file) == self.blob]
        return any(file.altered_lines.isdisjoint(range(self.line, self.end_line + 1)) for file in files)

    def overlaps(self, other: "Suggestion | None") -> bool:
        """Whether committing one of the two would leave the other outdated."""
        if other is None or other.path != self.path:
            return False
        return self.line <= other.end_line and other.line <= self.end_line


def suggest(doc: Document, edit: Edit) -> Suggestion | None:
    placed, _ = place(doc, [edit])
    if not (placed and changes_words(doc, placed[0]) and can_suggest(doc, placed[0])):
        return None
    [each] = placed
    return Suggestion(each.path, _blob(doc.file_at(each.path)), each.line, each.end_line, each.new_lines)


def can_suggest(doc: Document, placed: Placed) -> bool:
    """Whether GitHub would write exactly these lines. It writes UTF-8, and a byte-order mark is part of line 1."""
    source = doc.file_at(placed.path).source
    loses_mark = placed.line == 1 and source.content.startswith(BOM)
    fits_a_fence = len(placed.new_lines) <= LONGEST and "`" * 250 not in placed.new_lines
    return source.encoding == "utf-8" and fits_a_fence and not loses_mark


def _blob(file: Document) -> str:
    data = file.source.content.encode()
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()
