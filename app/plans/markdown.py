"""Finds the parts of Markdown, MDX and plain text, from markdown-it's line maps."""

import re
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from app.plans.formats import Format
from app.plans.parts import CELL_BORDER, TextPart, code_parts, indent_of, table_row

_BOX = re.compile(r"\[([ xX])\](?: +|$|(?=\* ))")  # Kiro puts a star after the box of an optional task
_HOLDS_CODE = re.compile(r"<(?:pre|code|script|style|textarea)\b|```|~~~", re.IGNORECASE)


def markdown_parts(lines: list[str], format: Format) -> Iterator[TextPart]:
    """Every line that says something is in a part, even one that the parser passes over."""
    done = 0
    for part in _Walk(lines, format).parts():
        yield from _passed_over(lines, done, part.line - 1)
        yield part
        done = part.end_line
    yield from _passed_over(lines, done, len(lines))


def _passed_over(lines: list[str], start: int, end: int) -> Iterator[TextPart]:
    """Such as a table's rule, an empty list item, or what is nested too deep."""
    for index in range(start, end):
        if text := lines[index].lstrip("> "):
            yield TextPart("prose", index + 1, [table_row(_unpadded(text) if "|" in text else text)])


@cache
def _parser(format: Format) -> MarkdownIt:
    # Without its rule, a link's definition is a paragraph like any other.
    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])
    if format is Format.MDX:
        parser.disable(["code", "html_block"])
    if format is Format.TEXT:
        parser.disable("html_block")
    return parser


class _Walk:
    def __init__(self, lines: list[str], format: Format) -> None:
        self._lines = lines
        self._format = format
        self._quotes = 0
        self._depth = 0
        self._markers: list[str] = []  # of the list items that have just opened

    def parts(self) -> Iterator[TextPart]:
        tokens = _parser(self._format).parse("\n".join(self._lines))
        for index, token in enumerate(tokens):
            if token.type.startswith("blockquote_"):
                self._quotes += token.nesting
            elif token.type.startswith("list_item_"):
                self._depth += token.nesting
                self._markers = [*self._markers, f"{token.info}{token.markup} "] if token.nesting > 0 else []
            elif token.map and (found := self._leaf(token, tokens[index + 1 : index + 2], *token.map)):
                self._markers = []
                yield from found

    def _leaf(self, token: Token, following: list[Token], start: int, end: int) -> list[TextPart]:
        prefix = "> " * self._quotes + "  " * (self._depth - len(self._markers)) + "".join(self._markers)
        if token.type == "paragraph_open":
            return [self._paragraph(following[0].content, start, end, prefix)]
        if token.type == "heading_open":
            underlined = token.markup[0] != "#"
            marker = token.markup * 2 if underlined else token.markup
            title = _padded(following[0].content, end - start)
            return [TextPart("heading", start + 1, title, f"{prefix}{marker} ")]
        if token.type == "hr":
            return [TextPart("prose", start + 1, [token.markup[0] * 3], prefix)]
        if token.type == "tr_open":
            return [TextPart("prose", start + 1, [_unpadded(self._lines[start].lstrip("> "))], prefix)]
        if token.type == "html_block" and not _HOLDS_CODE.search(token.content):
            return [TextPart("prose", start + 1, _padded(token.content, end - start), prefix)]
        if token.type in ("fence", "code_block", "html_block"):
            return list(code_parts(self._lines, start, end))
        return []

    def _paragraph(self, content: str, start: int, end: int, prefix: str) -> TextPart:
        part = TextPart("prose", start + 1, _padded(content, end - start), prefix, keeps_columns=True)
        column = len(self._lines[start]) - len(part.lines[0])
        if self._markers and (box := _BOX.match(part.lines[0])):
            part.ticked = box[1] != " "
            part.lines[0] = part.lines[0][box.end() :]
        if self._format is Format.TEXT and not self._quotes:
            part.keeps_indents = True
            part.lines = [" " * column + part.lines[0], *self._lines[start + 1 : end]]
            if not self._markers:
                part.prefix = " " * indent_of(self._lines[start])
        return part


def _unpadded(row: str) -> str:
    """A table's row, spelled one way whatever its padding, outer bars and empty cells at the end."""
    cells = [cell.strip() for cell in CELL_BORDER.split(row.removeprefix("|"))]
    while cells and not cells[-1]:
        cells.pop()
    return f"| {' | '.join(cells)} |"


def _padded(content: str, count: int) -> list[str]:
    """The content as `count` lines, which is how many it takes up in the file."""
    lines = content.split("\n", count - 1)
    return lines + [""] * (count - len(lines))
