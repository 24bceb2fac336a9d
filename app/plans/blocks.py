"""Splits a document into paragraphs, headings and code, each reduced to its substance."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal

# Scripts that put no space between words.
UNSPACED = r"\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef"

Kind = Literal["prose", "heading", "code"]


class Format(Enum):
    MARKDOWN = auto()
    MDX = auto()
    RST = auto()
    ASCIIDOC = auto()
    SOURCE = auto()

    @classmethod
    def of(cls, path: str) -> "Format":
        suffix = re.search(r"\.([a-z][a-z0-9]{0,9})$", path.lower())
        return _FORMATS.get(suffix[1], cls.SOURCE) if suffix else cls.MARKDOWN


_FORMATS = {
    **dict.fromkeys(("md", "markdown", "txt", "text"), Format.MARKDOWN),
    **dict.fromkeys(("adoc", "asciidoc"), Format.ASCIIDOC),
    "mdx": Format.MDX,
    "rst": Format.RST,
}


@dataclass(frozen=True)
class Block:
    kind: Kind
    line: int
    end_line: int
    section: str
    substance: str


def split_blocks(text: str, format: Format) -> list[Block]:
    lines = [line.rstrip().expandtabs(4) for line in text.split("\n")]
    blocks, section = [], ""
    for draft in _Splitter(lines, format).split():
        body = "\n".join(draft.lines) if draft.kind == "code" else _unwrapped(draft.lines)
        if draft.kind == "heading":
            section = " ".join(" ".join(draft.lines).split())[:_MAX_SECTION]
        blocks.append(Block(draft.kind, draft.line, draft.line + len(draft.lines) - 1, section, draft.prefix + body))
    return blocks


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


_MAX_SECTION = 200
_WRAP_POINT = re.compile(rf" (?:(?<=[{UNSPACED}] )|(?=[{UNSPACED}])|(?<=[^\W\d]- )(?=[^\W\d]))")
_QUOTE = re.compile(r"(?: *+> ?)++")
_ITEM = re.compile(r"([-*+]|\d{1,9}[.)]|#\.)(?: +|$)(\[[ xX]\](?: +|$))?")
_ASCIIDOC_ITEM = re.compile(r"(-|\*{1,5}|\.{1,5}|\d{1,9}\.) +(\[[ xX*]\] +)?")
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}")
_ASCIIDOC_FENCE = re.compile(r"(?:-{4,}|\.{4,}|\+{4,})$|```")
_HEADING = re.compile(r"(#{1,6}) +(.+)")
_ASCIIDOC_HEADING = re.compile(r"(={1,6}|#{1,6}) +(.+)")
_RULE = re.compile(r"([-=*_])\1++$")
_RST_RULE = re.compile(r"([-=~^\"'`#*+_:.])\1{2,}+$")
_RST_CODE = re.compile(r"\.\. +(?:code|code-block|sourcecode|math|raw|parsed-literal|doctest|productionlist)::")
_TABLE_RULE = re.compile(r"[-=+|: ]++$")


def _unwrapped(lines: list[str]) -> str:
    return _WRAP_POINT.sub("", " ".join(" ".join(lines).split()))


@dataclass
class _Draft:
    kind: Kind
    line: int
    prefix: str
    lines: list[str] = field(default_factory=list)


class _Splitter:
    """One pass over the lines. It knows only as much of each format as decides what is substance."""

    def __init__(self, lines: list[str], format: Format) -> None:
        self._lines = lines
        self._format = format
        self._drafts: list[_Draft] = []
        self._paragraph: _Draft | None = None
        self._quotes = 0
        self._items: list[tuple[int, int]] = []  # The columns of the marker and of the text, per open list item.
        self._text_column = 0
        self._next = 0

    def split(self) -> list[_Draft]:
        if self._format is Format.SOURCE:
            self._code_until(len(self._lines))
        elif self._lines[0] == "---" and "---" in self._lines[1:] and re.match(r"[\w-]+:|#", self._lines[1]):
            self._code_until(self._lines.index("---", 1) + 1)
        while self._next < len(self._lines):
            self._next += 1
            self._read(self._lines[self._next - 1])
        return self._drafts

    def _read(self, line: str) -> None:
        quote = _QUOTE.match(line) if self._format is not Format.RST else None
        quotes, line = (quote[0].count(">"), line[quote.end() :]) if quote else (0, line)
        text, indent = line.lstrip(), indent_of(line)
        if not text or quotes > self._quotes:
            self._paragraph = None
        if not text:
            return
        if self._paragraph is None:
            self._quotes = quotes
            self._leave_items(indent)
            if self._is_indented_code(text, indent):
                self._code(self._next, "> " * quotes + line)
                return
        if not (self._fence(text, indent) or self._heading(text) or self._row(text) or self._item(text, indent)):
            self._prose(text, indent)
        if self._format is Format.RST:
            self._literal_block(text)

    def _start(self, kind: Kind, text: str, marker: str = "") -> _Draft:
        self._paragraph = None
        self._drafts.append(_Draft(kind, self._next, "> " * self._quotes + "  " * len(self._items) + marker, [text]))
        return self._drafts[-1]

    def _leave_items(self, indent: int) -> None:
        while self._items and indent < self._items[-1][0] + 2:
            self._items.pop()

    def _prose(self, text: str, indent: int) -> None:
        if self._paragraph and not (self._format is Format.RST and text.startswith(".. ")):
            self._paragraph.lines.append(text)
        else:
            nested = self._format is Format.RST and not self._items
            self._paragraph = self._start("prose", text, " " * indent * nested)
        self._text_column = indent

    def _item(self, text: str, indent: int) -> bool:
        item = (_ASCIIDOC_ITEM if self._format is Format.ASCIIDOC else _ITEM).match(text)
        if not item or (self._paragraph and self._continues_sentence(item, indent)):
            return False
        self._leave_items(indent)
        self._paragraph = self._start("prose", text[item.end() :], f"{item[1]} {'[ ] ' if item[2] else ''}")
        self._text_column = indent + item.end(1) + 1
        self._items.append((indent, self._text_column))
        if self._fence(text[item.end() :], self._text_column):
            self._paragraph = None
        return True

    def _continues_sentence(self, item: re.Match[str], indent: int) -> bool:
        """Wrapping can put a number such as `2024.` first on a line; that starts no list."""
        beside_an_item = self._items and indent < self._items[-1][1]
        cannot_interrupt = item[1][0].isdigit() and item[1][:-1] != "1"
        return not beside_an_item and (cannot_interrupt or self._format is Format.RST)

    def _heading(self, text: str) -> bool:
        if self._format is not Format.RST:
            heading = (_ASCIIDOC_HEADING if self._format is Format.ASCIIDOC else _HEADING).match(text)
            if heading:
                self._items.clear()
                closed = heading[2].rstrip("#")
                self._start("heading", closed if closed.endswith(" ") else heading[2], heading[1] + " ")
                return True
        if not (_RST_RULE if self._format is Format.RST else _RULE).match(text):
            return False
        title = self._paragraph
        if title and not self._items and (self._format is Format.RST or text[0] in "=-"):
            title.kind, title.prefix, self._paragraph = "heading", f"{text[0] * 2} ", None
            title.lines.append("")
        else:
            self._start("prose", text[0] * 3)
        return True

    def _row(self, text: str) -> bool:
        if not text.startswith(("|", "+-", "+=")) or (self._paragraph and not text.endswith(("|", "+"))):
            return False
        self._start("prose", re.sub(r"([-=])\1*", r"\1", text.replace(" ", "")) if _TABLE_RULE.match(text) else text)
        return True

    def _is_indented_code(self, text: str, indent: int) -> bool:
        if self._format is Format.ASCIIDOC:
            return indent > 0 and not _ASCIIDOC_ITEM.match(text)
        return self._format is Format.MARKDOWN and indent >= 4 + (self._items[-1][1] if self._items else 0)

    def _fence(self, text: str, indent: int) -> bool:
        fence = (_ASCIIDOC_FENCE if self._format is Format.ASCIIDOC else _FENCE).match(text)
        if not fence or self._format is Format.RST:
            return False
        self._code(self._next, " " * indent + text)
        closer = re.compile(rf"[ >]*+{re.escape(fence[0][0])}{{{len(fence[0])},}}+$")
        ends = (index + 1 for index in range(self._next, len(self._lines)) if closer.match(self._lines[index]))
        self._code_until(next(ends, len(self._lines)))
        return True

    def _literal_block(self, text: str) -> None:
        ends_paragraph = self._next < len(self._lines) and not self._lines[self._next]
        announces = text.endswith("::") and ends_paragraph and not text.startswith(".. ")
        if announces or _RST_CODE.match(text):
            end = self._next
            while end < len(self._lines) and (not self._lines[end] or indent_of(self._lines[end]) > self._text_column):
                end += 1
            self._code_until(end)
            self._paragraph = None

    def _code_until(self, end: int) -> None:
        for index in range(self._next, end):
            if self._lines[index]:
                self._code(index + 1, self._lines[index])
        self._next = end

    def _code(self, number: int, line: str) -> None:
        self._paragraph = None
        last = self._drafts[-1] if self._drafts else None
        if last and last.kind == "code" and last.line + len(last.lines) == number:
            last.lines.append(line)
        else:
            self._drafts.append(_Draft("code", number, "", [line]))
