"""Finds the parts of reStructuredText and AsciiDoc. It knows only as much of each as decides what is substance."""

import re
from collections.abc import Callable
from itertools import pairwise

from app.plans.formats import Format
from app.plans.parts import Kind, TextPart, code_parts, indent_of, table_row

_RST_ITEM = re.compile(r"([-*+]|\d{1,9}[.)]|#\.)(?: +|$)(?:\[([ xX])\](?: +|$))?")
_RST_RULE = re.compile(r"([-=~^\"'`#*+_:.])\1{2,}+$")
_RST_TABLE_BORDER = re.compile(r"=++(?: ++=++)++$")
RST_ADMONITIONS = "admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning"
# Any other directive may hold code, a diagram or data.
_RST_CODE = re.compile(
    rf"\.\. +(?!(?:{RST_ADMONITIONS}|todo|topic|sidebar|container|only|figure|table|list-table|glossary|deprecated"
    r"|version\w+)::)[\w:-]+::(?: |$)",
    re.IGNORECASE,
)

_ASCIIDOC_ITEM = re.compile(r"(-|\*{1,5}|\.{1,5}|\d{1,9}\.) +(?:\[([ xX*])\] +)?")
_ASCIIDOC_HEADING = re.compile(r"(={1,6}|#{1,6}) +(.+)")
_ASCIIDOC_RULE = re.compile(r"([-=*_])\1++$")
_ASCIIDOC_FENCE = re.compile(r"(?:-{4,}|\.{4,}|\+{4,})$|```")
ASCIIDOC_COMMENT_BLOCK = re.compile(r"/{4,}$")
_ASCIIDOC_CODE_STYLE = re.compile(r"\[(?:source|listing|literal|verse|,)[^\]]*+\]$")


def split_parts(lines: list[str], format: Format) -> list[TextPart]:
    return (_Rst if format is Format.RST else _AsciiDoc)(lines).split()


class _Splitter:
    """One pass over the lines."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._parts: list[TextPart] = []
        self._paragraph: TextPart | None = None
        self._items: list[tuple[int, int]] = []  # The columns of the marker and of the text, per open list item.
        self._text_column = 0
        self._next = 0

    def split(self) -> list[TextPart]:
        while self._next < len(self._lines):
            line = self._lines[self._next]
            self._next += 1
            if not line:
                self._paragraph = None
                continue
            if self._paragraph is None:
                self._leave_items(indent_of(line))
            self._read(line.lstrip(), indent_of(line))
        return self._parts

    def _read(self, text: str, indent: int) -> None:
        raise NotImplementedError

    def _start(self, kind: Kind, text: str, marker: str = "") -> TextPart:
        self._paragraph = None
        self._parts.append(TextPart(kind, self._next, [text], "  " * len(self._items) + marker))
        return self._parts[-1]

    def _leave_items(self, indent: int) -> None:
        while self._items and indent < self._items[-1][0] + 2:
            self._items.pop()

    def _prose(self, text: str, indent: int, marker: str = "") -> TextPart:
        if self._paragraph:
            self._paragraph.lines.append(" " * indent + text)
        else:
            self._paragraph = self._start("prose", " " * indent + text, marker)
            self._paragraph.keeps_indents = True
        self._text_column = indent
        return self._paragraph

    def _item(self, item: re.Match[str], indent: int) -> None:
        self._leave_items(indent)
        self._paragraph = None
        part = self._prose(item.string[item.end() :], indent + item.end(1) + 1, f"{item[1]} ")
        part.ticked = item[2] != " " if item[2] else None
        self._items.append((indent, self._text_column))

    def _beside_an_item(self, indent: int) -> bool:
        return bool(self._items) and indent < self._items[-1][1]

    def _rule(self, sign: str, *, underlines: bool) -> None:
        title = self._paragraph
        if title and underlines and not self._items:
            title.kind = "heading"
            title.prefix = f"{sign * 2} "
            title.keeps_indents = False
            title.lines.append("")
            self._paragraph = None
        else:
            self._start("prose", sign * 3)

    def _is_row(self, text: str) -> bool:
        return text.startswith(("|", "+-", "+=")) and (not self._paragraph or text.endswith(("|", "+")))

    def _first(self, wanted: Callable[[str], object]) -> int:
        """The index of the next such line, or the end."""
        indexes = range(self._next, len(self._lines))
        return next((index for index in indexes if wanted(self._lines[index])), len(self._lines))

    def _code(self, start: int, end: int) -> None:
        self._next = min(end, len(self._lines))
        self._parts += code_parts(self._lines, start, self._next)
        self._paragraph = None


class _Rst(_Splitter):
    def _read(self, text: str, indent: int) -> None:
        item = _RST_ITEM.match(text)
        if _RST_TABLE_BORDER.match(text):
            self._simple_table()
        elif _RST_RULE.match(text):
            self._rule(text[0], underlines=True)
        elif self._is_row(text):
            self._start("prose", table_row(text))
        elif item and (not self._paragraph or self._beside_an_item(indent)):
            self._item(item, indent)
        else:
            if text.startswith(".. "):
                self._paragraph = None
            self._prose(text, indent, "" if self._items else " " * indent)
        self._literal_block(text)

    def _simple_table(self) -> None:
        """Reads a table aligned with spaces. Each row is written out with bars, so that a cell keeps its column."""
        border = self._lines[self._next - 1]
        starts = [0, *[column.start() for column in re.finditer("=+", border)][1:]]
        self._start("prose", "|=" * len(starts) + "|")
        while self._next < len(self._lines):
            line = self._lines[self._next]
            self._next += 1
            if _RST_TABLE_BORDER.match(line.lstrip()):
                self._start("prose", "|=" * len(starts) + "|")
                if not any(self._lines[self._next : self._next + 1]):
                    return
            elif line:
                cuts = [start for start in starts[: len(line)] if start < len(line)]
                cells = (line[start:end] for start, end in pairwise([*cuts, len(line)]))
                self._start("prose", table_row("| " + " | ".join(cells)))

    def _literal_block(self, text: str) -> None:
        ends_paragraph = self._next < len(self._lines) and not self._lines[self._next]
        announces = text.endswith("::") and ends_paragraph and not text.startswith(".. ")
        if announces or _RST_CODE.match(text):
            self._code(self._next, self._first(lambda line: line and indent_of(line) <= self._text_column))


class _AsciiDoc(_Splitter):
    def _read(self, text: str, indent: int) -> None:
        item = _ASCIIDOC_ITEM.match(text)
        if indent and not item and not self._paragraph:
            self._code(self._next - 1, self._first(lambda line: not line))
        elif ASCIIDOC_COMMENT_BLOCK.match(text) and not indent:
            self._comment_block(text)
        elif (fence := _ASCIIDOC_FENCE.match(text)) and not indent and not self._underlines(text):
            self._code(self._next - 1, self._first(lambda line: line == fence[0]) + 1)
        elif heading := _ASCIIDOC_HEADING.match(text):
            self._items.clear()
            self._start("heading", heading[2], heading[1] + " ")
        elif _ASCIIDOC_RULE.match(text):
            self._rule(text[0], underlines=text[0] in "=-")
        elif self._is_row(text):
            self._start("prose", table_row(text))
        elif item and not self._continues_sentence(item[1], indent):
            self._item(item, indent)
        else:
            self._prose(text, indent)
            if _ASCIIDOC_CODE_STYLE.match(text):
                self._styled_code()

    def _comment_block(self, delimiter: str) -> None:
        """Taken whole, so that a fence inside it opens nothing."""
        end = self._first(lambda line: line == delimiter) + 1
        self._start("prose", delimiter).lines += self._lines[self._next : end]
        self._next = end

    def _underlines(self, rule: str) -> bool:
        if not self._paragraph or len(self._paragraph.lines) > 1 or self._items:
            return False
        title = self._paragraph.lines[0]
        return rule[0] == "-" and title[:1].isalnum() and abs(len(title) - len(rule)) < 2

    def _continues_sentence(self, marker: str, indent: int) -> bool:
        """Wrapping can put a number such as `2024.` first on a line; that starts no list."""
        later_number = marker[0].isdigit() and marker != "1."
        return bool(self._paragraph) and later_number and not self._beside_an_item(indent)

    def _styled_code(self) -> None:
        """Reads what follows `[source]` as code, also when it is an open block or a bare paragraph."""
        following = "".join(self._lines[self._next : self._next + 1])
        if following == "--":
            self._next += 1
            self._code(self._next - 1, self._first(lambda line: line == "--") + 1)
        elif not (following.startswith((".", "[")) or _ASCIIDOC_FENCE.match(following)):
            self._code(self._next, self._first(lambda line: not line))
