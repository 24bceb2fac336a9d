"""Keeps what was read as places, and shows it again from the tree as it then stands."""

import hashlib
from collections.abc import Sequence
from itertools import groupby, pairwise

from app.deliberation.looking.excerpts import Lines, LookupResult, Passages
from app.deliberation.looking.lookups import Explorer
from app.deliberation.repository import Repository, is_document
from app.ledger.code_facts import Place
from app.privacy import Filtered

MOST_PLACES = 100
LONGEST_GAP = 3  # blank lines are never shown, and do not end a place
MARKED_LINES = 2
FURTHEST_MOVE = 1_000  # lines


async def places_of(repository: Repository, seen: Lines) -> list[Place]:
    """The runs of these lines. Of too many, the longest."""
    indexes = _by_file(seen)
    places = []
    for path, document in (await repository.documents(list(indexes))).items():
        lines = document.text.split("\n")
        for run in _runs(indexes[path]):
            places.append(Place(path=path, line=run.start + 1, count=len(run), mark=_mark(lines, run.start)))
    longest = sorted(places, key=lambda place: -place.count)[:MOST_PLACES]
    return [place for place in places if place in longest]


async def lines_at(repository: Repository, places: Sequence[Place]) -> Lines:
    """Where the places are now. A file that is gone or hidden, or is code that may not be read, gives none."""
    allowed = [place for place in places if repository.searchable or is_document(place.path)]
    seen: Lines = set()
    for path, document in (await repository.documents([place.path for place in allowed])).items():
        lines = document.text.split("\n")
        for place in (place for place in allowed if place.path == path):
            start = _start(lines, place)
            seen.update((path, at) for at in range(start, min(start + place.count, len(lines))))
    return seen


async def show_lines(explorer: Explorer, wanted: Lines, room: int, seen: Lines) -> Filtered:
    """Excerpts of the wanted lines, with the room shared among their files. Adds to `seen`."""
    repository = explorer.repository
    indexes = _by_file(wanted)
    results: list[tuple[str, LookupResult]] = []
    for path, document in (await repository.documents(list(indexes))).items():
        passages = Passages([(document, run) for run in _runs(indexes[path])], repository.privacy)
        results.append(("read", passages))
    return await explorer.show(results, room, seen)


def _by_file(lines: Lines) -> dict[str, list[int]]:
    return {path: [at for _, at in found] for path, found in groupby(sorted(lines), key=lambda line: line[0])}


def _runs(indexes: Sequence[int]) -> list[range]:
    gaps = [(before, after) for before, after in pairwise(indexes) if after - before > LONGEST_GAP]
    starts = [indexes[0], *(after for _, after in gaps)]
    ends = [*(before for before, _ in gaps), indexes[-1]]
    return [range(start, end + 1) for start, end in zip(starts, ends, strict=True)]


def _mark(lines: Sequence[str], start: int) -> str:
    opening = "\n".join(line.strip() for line in lines[start : start + MARKED_LINES])
    return hashlib.sha256(opening.encode(errors="replace")).hexdigest()[:8]


def _start(lines: Sequence[str], place: Place) -> int:
    """The nearest index at which the place's first lines stand or, if they have changed, where they stood."""
    stood = place.line - 1
    nearby = range(max(stood - FURTHEST_MOVE, 0), min(stood + FURTHEST_MOVE, len(lines)))
    nearest_first = sorted(nearby, key=lambda at: abs(at - stood))
    return next((at for at in nearest_first if _mark(lines, at) == place.mark), stood)
