"""Splits a value into its entries, however the list was written: as YAML, as lines, or with commas."""

import json
import re
from contextlib import suppress

_SEPARATORS = ",;|，、；"
# An escape and a bracketed group are taken whole, since a separator means something else in them.
_ENTRY = re.compile(r"(?:\\.|\{[^{}]*\}|\([^()]*\)|\[[^\[\]]*\]|[^" + _SEPARATORS + "])+")
_COMMENT = re.compile(r"(?:^|\s)#(?:\s.*|$)|^#.*")
_BULLET = re.compile(r"^[-*•]\s+")
_PASTED_ALONG = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")  # invisible, and in no file's name
_QUOTES = {"''", '""', "``", "“”", "‘’", "«»"}


def items(value: object) -> list[str]:
    """The texts of a YAML list, or the one text that stands in its place."""
    found = [value] if isinstance(value, str) else value
    if not isinstance(found, list | tuple):
        raise ValueError("it must be a list")
    if not all(isinstance(item, str) and item.strip() for item in found):
        raise ValueError("each entry must be plain text, and not empty. Put quotes around one that holds `:` or `#`")
    return [_PASTED_ALONG.sub("", item) for item in found]


def lines(item: str) -> list[str]:
    """The lines of a block without their bullets and comments, or the entries of a list that was put in quotes."""
    if re.match(r'\[\s*"', item):
        with suppress(json.JSONDecodeError, RecursionError):
            return items(json.loads(item))
    if "\n" not in item:
        return [item.strip()]
    bare = (_COMMENT.sub("", line.strip()).strip() for line in item.splitlines())
    return [_BULLET.sub("", line) for line in bare if line]


def pieces(line: str) -> list[str]:
    """What stands between commas, semicolons or bars."""
    found = [unquoted(piece.strip()) for piece in _ENTRY.findall(unquoted(line))]
    if not any(found):
        raise ValueError("an entry is empty")
    return [piece for piece in found if piece]


def entries(value: object) -> list[str]:
    return [piece for item in items(value) for line in lines(item) for piece in pieces(line)]


def words(value: object) -> list[str]:
    """Reads a list whose entries cannot hold a space, so that spaces separate them too."""
    return [unquoted(word) for entry in entries(value) for word in entry.split()]


def unquoted(text: str) -> str:
    inner = text[1:-1]
    is_quoted = len(text) > 1 and text[0] + text[-1] in _QUOTES and text[-1] not in inner
    return inner.strip() if is_quoted else text
