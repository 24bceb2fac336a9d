"""Lines up two sequences in close to linear time."""

from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Indel

# An exact alignment costs the product of the two lengths, so longer pairs are first cut in two.
_EXACT_UP_TO = 4000 * 4000
_LANDMARK = 4


def differences(old: Sequence[str], new: Sequence[str]) -> list[tuple[range, range]]:
    """Each stretch of `old` that gave way to a stretch of `new`. One of the two may be empty."""
    numbers: dict[str, int] = {}
    left, right = ([numbers.setdefault(item, len(numbers)) for item in side] for side in (old, new))
    found = []
    old_done = new_done = 0
    for old_at, new_at, size in [*_common(left, right, 0, 0), (len(old), len(new), 0)]:
        if old_at > old_done or new_at > new_done:
            found.append((range(old_done, old_at), range(new_done, new_at)))
        old_done = old_at + size
        new_done = new_at + size
    return found


def _common(old: list[int], new: list[int], old_at: int, new_at: int) -> Iterator[tuple[int, int, int]]:
    if len(old) * len(new) <= _EXACT_UP_TO:
        blocks = Indel.opcodes(old, new).as_matching_blocks()
        yield from ((old_at + block.a, new_at + block.b, block.size) for block in blocks if block.size)
        return
    old_cut, new_cut = _cut(old, new)
    yield from _common(old[:old_cut], new[:new_cut], old_at, new_at)
    yield from _common(old[old_cut:], new[new_cut:], old_at + old_cut, new_at + new_cut)


def _cut(old: list[int], new: list[int]) -> tuple[int, int]:
    """A place near the middle that both have once and only once, or else the middle of each."""
    in_old = _landmarks(old)
    in_new = _landmarks(new)
    middle = len(old) // 2
    shared = [(at, in_new[key]) for key, at in in_old.items() if min(at, in_new.get(key, -1)) >= 0]
    central = [cut for cut in shared if abs(cut[0] - middle) < middle // 2]
    return min(central, key=lambda cut: abs(cut[0] - middle), default=(middle, len(new) // 2))


def _landmarks(items: list[int]) -> dict[tuple[int, ...], int]:
    """Where each short run of items stands; -1 for one that repeats."""
    places: dict[tuple[int, ...], int] = {}
    for at, run in enumerate(zip(*(items[skip:] for skip in range(_LANDMARK)), strict=False)):
        places[run] = -1 if run in places else at
    return places
