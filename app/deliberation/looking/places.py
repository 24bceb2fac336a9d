"""Reads a place in the repository as people and models write it: `src/a.py:7`, `src/a.py#L5-L8`, or a link."""

import re
from typing import NamedTuple

_LINK = re.compile(r"https?://\S+?/blob/[^/\s]+/")
_LINES = re.compile(r"(?::|#L)(\d+(?:[-–]L?\d+)?)(?::\d+)?$")
_IN_PROSE = re.compile(rf"(?:{_LINK.pattern})?[\w./@-]++(?:(?::|#L)\d+(?:-L?\d+)?)?", re.ASCII)


class WrittenPlace(NamedTuple):
    path: str
    lines: str


def place(written: str) -> WrittenPlace:
    written = _LINK.sub("", written.strip().strip("`"))
    lines = _LINES.search(written)
    return WrittenPlace(written[: lines.start()], lines[1]) if lines else WrittenPlace(written, "")


def places_in(text: str) -> list[WrittenPlace]:
    """Whatever may name a file. Only the repository can tell which do."""
    found = [place(each.rstrip(".")) for each in _IN_PROSE.findall(text)]
    return [each for each in dict.fromkeys(found) if "." in each.path or "/" in each.path]
