"""Finds the files that match a batch of patterns, in one pass of RE2, whose time is linear in the text."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import re2

from app.code.tree import LARGEST_FILE

PIECE_BYTES = 32 * 1024  # RE2 cannot be interrupted, so it is given this much at a time
PIECE_OVERLAP = 4 * 1024  # where a line is longer than a piece
CUT = b"\0"  # stands where such a line is cut, so that `^` and `$` do not match there
LARGEST_PROGRAM = 10_000  # RE2's instructions, which bound what one byte can cost
# Processor time, so that a busy machine does not change the answer. An ordinary pattern takes a tenth of this.
SECONDS_AT_FIRST = 0.25
SECONDS_PER_BYTE = 10e-9

_THREADS = ThreadPoolExecutor(2, thread_name_prefix="search")


async def files_matching(
    patterns: Sequence[str], paths: Iterable[str], read: Callable[[str], bytes | None]
) -> list[list[str] | None]:
    """For each pattern, the text files with a line that matches it, or None if the pattern is too slow."""
    cancelled = threading.Event()

    def search() -> list[list[str] | None]:
        batch = _Batch(patterns)
        for path in paths:
            if cancelled.is_set():
                break
            for piece in _pieces(read(path) or b""):
                batch.search(path, piece)
        return batch.found

    try:
        return await asyncio.get_running_loop().run_in_executor(_THREADS, search)
    finally:
        cancelled.set()


def _pieces(data: bytes) -> Iterator[bytes]:
    """A text file in runs of whole lines, without the line ending of the last. A binary file has none."""
    if len(data) > LARGEST_FILE:
        return
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = data.decode("utf-16", "replace").encode()
    if not data or b"\0" in data:
        return
    if not data.isascii():
        data = data.decode(errors="replace").encode()  # RE2's `.` matches no byte that is not UTF-8
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")
    data = data.removeprefix(b"\xef\xbb\xbf")
    start = 0
    lead = b""
    while len(data) - start > PIECE_BYTES:
        end = data.rfind(b"\n", start, start + PIECE_BYTES)
        if end < 0:
            yield lead + data[start : start + PIECE_BYTES] + CUT
            start = start + PIECE_BYTES - PIECE_OVERLAP
            lead = CUT
        else:
            yield lead + data[start:end]
            start = end + 1
            lead = b""
    yield lead + data[start:].removesuffix(b"\n")


def _compile(patterns: Sequence[str]) -> Any:
    """One automaton for them all, or None if it would be too large."""
    options = re2.Options()
    options.never_nl = True
    options.log_errors = False
    automaton = re2.Set.SearchSet(options)
    with suppress(re2.error, UnicodeError):
        for pattern in patterns:
            if re2.compile(pattern, options).programsize > LARGEST_PROGRAM:
                return None
            automaton.Add(f"(?m){pattern}")
        automaton.Compile()
        return automaton
    return None


class _PatternGroup:
    """Patterns that are searched together, and the time that they have left."""

    def __init__(self, patterns: Sequence[str], numbers: Sequence[int]) -> None:
        self.numbers = numbers
        self._automaton = _compile([patterns[number] for number in numbers])
        self._seconds_left = SECONDS_AT_FIRST

    def matches(self, piece: bytes) -> list[int] | None:
        """The numbers of the patterns that match, or None once the time is used up."""
        if self._automaton is None or self._seconds_left < 0:
            return None
        started = time.thread_time()
        hits = self._automaton.Match(piece)
        earned = (len(piece) + 1000) * SECONDS_PER_BYTE
        self._seconds_left += earned - (time.thread_time() - started)
        return [self.numbers[hit] for hit in hits] if hits else []


class _Batch:
    """Searches for all patterns at once. If that is slow each goes on alone, so that only the slow one is lost."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = patterns
        self._groups = [_PatternGroup(patterns, range(len(patterns)))]
        self.found: list[list[str] | None] = [[] for _ in patterns]

    def search(self, path: str, piece: bytes) -> None:
        waiting = self._groups.copy()
        while waiting:
            group = waiting.pop()
            matches = group.matches(piece)
            if matches is None:
                waiting += self._break_up(group)
            for number in matches or ():
                paths = self.found[number]
                if paths is not None and paths[-1:] != [path]:
                    paths.append(path)

    def _break_up(self, group: _PatternGroup) -> list[_PatternGroup]:
        self._groups.remove(group)
        if len(group.numbers) == 1:
            self.found[group.numbers[0]] = None
            return []
        singles = [_PatternGroup(self._patterns, [number]) for number in group.numbers]
        self._groups += singles
        return singles
