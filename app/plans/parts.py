"""A paragraph, heading or piece of code as a parser finds it, and how much of its layout carries meaning."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

# Scripts that put no space between words.
UNSPACED = r"\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef"
CELL_BORDER = re.compile(r"(?<!\\)\|")

Kind = Literal["prose", "heading", "code"]

_WRAP_POINT = re.compile(rf" (?:(?<=[{UNSPACED}] )|(?=[{UNSPACED}])|(?<=[^\W\d]- )(?=[^\W\d]))")
_TABLE_RULE = re.compile(r"[-=+|: ]++$")
_COLUMN_GAP = re.compile(r"""[^\s.!?:](?<![.!?]["')])  |\S   """)
_WIDE_GAP = re.compile(r"\S   ")
_SHORTEST_WRAPPED_LINE = 30


@dataclass
class TextPart:
    kind: Kind
    line: int
    lines: list[str]
    prefix: str = ""  # its quote marks, depth and marker
    ticked: bool | None = None  # None without a box
    keeps_indents: bool = False  # in its format, an indented line may be code or a definition
    keeps_columns: bool = False  # and spaces may draw a table

    @property
    def end_line(self) -> int:
        return self.line + len(self.lines) - 1

    @property
    def body(self) -> str:
        if self.kind == "code" or (self.keeps_columns and _has_columns(self.lines)):
            return "\n".join(self.lines)
        if self.keeps_indents and not _is_wrapped_prose(self.lines):
            steps = groupby(self.lines, key=indent_of)
            return "\n".join(" " * indent + unwrapped(lines) for indent, lines in steps)
        return unwrapped(self.lines)


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def unwrapped(lines: Iterable[str]) -> str:
    return _WRAP_POINT.sub("", " ".join(" ".join(lines).split()))


def table_row(text: str) -> str:
    """A row of a table drawn with bars. The width of a rule means nothing."""
    return re.sub(r"([-=])\1*", r"\1", text.replace(" ", "")) if _TABLE_RULE.match(text) else text


def code_parts(lines: list[str], start: int, end: int) -> Iterator[TextPart]:
    """The lines with these indexes as code, in one part for each run between blank lines."""
    for filled, run in groupby(range(start, end), key=lambda index: bool(lines[index])):
        if filled:
            indexes = list(run)
            yield TextPart("code", indexes[0] + 1, lines[indexes[0] : indexes[-1] + 1])


def _has_columns(lines: list[str]) -> bool:
    gapped = [line for line in lines if "  " in line and _COLUMN_GAP.search(line)]
    return len(gapped) > 1 or any(map(_WIDE_GAP.search, gapped))


def _is_wrapped_prose(lines: list[str]) -> bool:
    """Whether all lines start in one column, but for a full first line that hangs out or is set in."""
    first, *rest = lines
    indents = set(map(indent_of, rest))
    if indents <= {indent_of(first)}:
        return True
    opens_code = first.endswith((":", "{", "(", "[", ";", ")", " do", " then"))
    return len(indents) == 1 and len(first) >= _SHORTEST_WRAPPED_LINE and not opens_code
