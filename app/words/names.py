"""Names for files and folders."""

import re
from collections.abc import Iterator
from itertools import count


def slug(text: str, fallback: str, longest: int = 40) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.lower()))[:longest].strip("-") or fallback


def numbered(name: str) -> Iterator[str]:
    """The name, and those to try in turn if it is taken."""
    yield name
    yield from (f"{name}-{number}" for number in count(2))
