"""Names for files and folders."""

import re
from collections.abc import Iterator
from itertools import count


def slug(text: str, fallback: str, longest: int = 40) -> str:
    """As many whole words as fit. Only a first word that is too long by itself is cut."""
    name = "-".join(re.findall(r"[^\W_]+", text.lower()))
    return f"{name}-"[: longest + 1].rpartition("-")[0] or name[:longest] or fallback


def numbered(name: str) -> Iterator[str]:
    """The name, and those to try in turn if it is taken."""
    yield name
    yield from (f"{name}-{number}" for number in count(2))
