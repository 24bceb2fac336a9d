"""An edit as the sentences that it changes, so that it is recognised on another text, as after a cherry-pick."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from app.plans.alignment import differences
from app.plans.document import Document

Sentences = tuple[str, ...]

_EDGE = "\0"  # stands before the first sentence and after the last
_NEW_BLOCK = "\1"
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?]) |(?<=[。！？])(?=.)|(?=\n)")


def sentences_of(document: Document) -> Sentences:
    """Its substance, cut into sentences and lines of code."""
    blocks = (_BETWEEN_SENTENCES.split(_NEW_BLOCK + block.substance) for block in document.blocks)
    return (_EDGE, *(sentence for block in blocks for sentence in block), _EDGE)


@dataclass(frozen=True)
class _Hunk:
    before: str
    removed: Sentences
    added: Sentences
    after: str

    def start_in(self, text: Sentences, places: Mapping[str, list[int]]) -> int | None:
        """Where the text has this change, next to one of the same neighbours. None unless one place fits best."""
        from_before = {index + 1 for index in places.get(self.before.removeprefix(_NEW_BLOCK), ())}
        from_after = {index - len(self.added) for index in places.get(self.after.removeprefix(_NEW_BLOCK), ())}
        starts = {start for start in from_before | from_after if self._is_made_at(text, start)}
        best = (starts & from_before & from_after) or starts
        return best.pop() if len(best) == 1 else None

    def _is_made_at(self, text: Sentences, start: int) -> bool:
        if not 0 < start < len(text):
            return False
        if self.added:
            return text[start : start + len(self.added)] == self.added
        size = len(self.removed)
        return self.removed not in (text[start : start + size], text[max(0, start - size) : start])


class Patch:
    """The edit that made `new` of `old`."""

    def __init__(self, old: Sentences, new: Sentences) -> None:
        self._hunks = [
            _Hunk(new[come.start - 1], old[gone.start : gone.stop], new[come.start : come.stop], new[come.stop])
            for gone, come in _inner_differences(old, new)
        ]

    def undo(self, text: Sentences) -> Sentences | None:
        """The text without this edit, or None unless it has the whole of it."""
        places = defaultdict(list)
        for index, sentence in enumerate(text):
            places[sentence.removeprefix(_NEW_BLOCK)].append(index)
        undone: list[str] = []
        copied = 0
        for hunk in self._hunks:
            start = hunk.start_in(text, places)
            if start is None or start < copied:
                return None
            undone += [*text[copied:start], *hunk.removed]
            copied = start + len(hunk.added)
        return (*undone, *text[copied:])


def _inner_differences(old: Sentences, new: Sentences) -> Sequence[tuple[range, range]]:
    """Leaves the edges out of the comparison, so that each change has a neighbour on both sides."""
    found = differences(old[1:-1], new[1:-1])
    return [(range(gone.start + 1, gone.stop + 1), range(come.start + 1, come.stop + 1)) for gone, come in found]
