"""What changed in substance between two versions of a document."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from app.plans.alignment import differences
from app.plans.blocks import Block
from app.plans.document import Anchor, Document
from app.plans.parts import UNSPACED

# Indentation and the break between two blocks count as words, because they carry meaning.
_WORD = re.compile(rf"[^\s{UNSPACED}]+|\S|\n *| {{2,}}")
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？\n]")
_CONTEXT = 240


@dataclass(frozen=True)
class _Version:
    document: Document
    touched: set[int] = field(default_factory=set)  # The first line of each touched block.


@dataclass(frozen=True)
class Change:
    share: float
    words: int
    diff: str
    _versions: tuple[_Version, ...] = field(default=(), repr=False, compare=False)

    def touches(self, anchor: Anchor) -> bool:
        """Whether the anchor's paragraph was changed or borders a deletion. It may come from either version."""
        for version in self._versions:
            here = version.document.find_again(anchor)
            if here and here.passage == anchor.passage:
                end_line = max(here.end_line, anchor.end_line) if here.line == anchor.line else here.end_line
                offset = version.document.lines_before(here.file)
                blocks = version.document.blocks_at(here.line + offset, end_line + offset)
                return any(block.line in version.touched for block in blocks)
        return bool(self._versions)


def compare(old: Document, new: Document) -> Change:
    if old.digest == new.digest or old.substance_digest == new.substance_digest:
        return Change(0.0, 0, "")
    before = _Version(old)
    after = _Version(new)
    words = 0
    hunks: list[str] = []
    for gone, come in differences(*([block.substance for block in doc.blocks] for doc in (old, new))):
        was = _Passage(old.blocks[gone.start : gone.stop])
        now = _Passage(new.blocks[come.start : come.stop])
        edits = differences(was.words, now.words)
        words += sum(max(len(removed), len(added)) for removed, added in edits)
        hunks += _hunks(was, now, edits)
        border = int(len(gone) > len(come))
        for version, run in ((before, gone), (after, come)):
            touched = version.document.blocks[max(0, run.start - border) : run.stop + border]
            version.touched.update(block.line for block in touched)
    total = max(len(_Passage(doc.blocks).words) for doc in (old, new))
    return Change(min(1.0, words / total), words, "\n\n".join(hunks), (before, after))


class _Passage:
    """A run of blocks as one text."""

    def __init__(self, blocks: list[Block]) -> None:
        self._blocks = blocks
        self._block_starts = list(accumulate((len(block.substance) + 1 for block in blocks), initial=0))
        self.text = "\n".join(block.substance for block in blocks)
        matches = list(_WORD.finditer(self.text))
        self.words = [match[0] for match in matches]
        self._word_starts = [*(match.start() for match in matches), len(self.text)]

    def sentences_around(self, words: range) -> tuple[int, int]:
        """Offsets of the sentences that hold these words, and of one more on each side."""
        start = self._word_starts[words.start]
        end = self._word_starts[words.stop]
        floor = max(0, start - _CONTEXT)
        ceiling = min(len(self.text), end + _CONTEXT)
        earlier = [match.end() for match in _SENTENCE_END.finditer(self.text, floor, start)]
        later = [match.end() for match in _SENTENCE_END.finditer(self.text, max(start, end - 2), ceiling)]
        return [floor, floor, *earlier][-2], [*later, ceiling, ceiling][1]

    def excerpt(self, start: int, end: int) -> str:
        opening = "… " if start and self.text[start - 1] != "\n" else ""
        closing = " …" if end < len(self.text) and self.text[end - 1] != "\n" else ""
        return opening + self.text[start:end].rstrip() + closing if self.text else "(nothing)"

    def section_at(self, words: range) -> str:
        index = bisect_right(self._block_starts, self._word_starts[words.start]) - 1
        return self._blocks[index].section if self._blocks else ""


def _hunks(was: _Passage, now: _Passage, edits: list[tuple[range, range]]) -> Iterator[str]:
    groups: list[tuple[str, int, int, int, int]] = []
    for removed, added in edits:
        (old_start, old_end) = was.sentences_around(removed)
        (new_start, new_end) = now.sentences_around(added)
        section = now.section_at(added) or was.section_at(removed)
        if groups and (old_start <= groups[-1][2] or new_start <= groups[-1][4]):
            section, old_start, _, new_start, _ = groups.pop()
        groups.append((section, old_start, old_end, new_start, new_end))
    for section, old_start, old_end, new_start, new_end in groups:
        before = was.excerpt(old_start, old_end)
        after = now.excerpt(new_start, new_end)
        yield f"Section: {section or '(none)'}\nBefore:\n{before}\nAfter:\n{after}"
