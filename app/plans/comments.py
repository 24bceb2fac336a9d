"""Blanks the comments that a reader of the rendered document never sees. Every line keeps its number.

Whatever a reader does see stays, and so does a comment that is never closed.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from app.plans.blocks import Block, split_blocks
from app.plans.formats import Format
from app.plans.parts import indent_of
from app.plans.splitter import ASCIIDOC_COMMENT_BLOCK, RST_ADMONITIONS
from handlers.cmark import to_html

_ROUNDS = 4
_HTML = r"<!--"
_LINK_REFERENCE = r"\[(?<![^\n]\[)(?=[^\[\]\n]{0,100}\]: *+(?:#|<>)\s)"
_OPENERS = {
    Format.MARKDOWN: re.compile(f"{_HTML}|{_LINK_REFERENCE}"),
    Format.MDX: re.compile(rf"{_HTML}|{_LINK_REFERENCE}|\{{ ?/\*"),
}
_TITLE = "|".join(rf"{start}(?:[^{start}{end}\n]|\n(?! *+\n))*+{end}" for start, end in ((r"\(", r"\)"), '""', "''"))
_LINK_REFERENCE_REST = re.compile(rf"[^\]]*+\]: *+(?:#|<>)(?:\s? *+(?:{_TITLE}))? *+$", re.MULTILINE)
_MDX_END = re.compile(r"(\*/\s*+\})|\*/|\{ ?/\*|\Z")
_NEW_COMMENT = re.compile(r"\n *+<!--")
_NEW_PARAGRAPH = re.compile(r"\n *+(?:\n|#|```|~~~)")
_MORE_ON_THE_LINE = re.compile(r"[ \t]*+(?!<!--|</)\S")
# A directive with a colon or a space missing is a comment to the renderer, but its author meant it to be read.
_RST_COMMENT = re.compile(rf"\s*+\.\.(?:$|\s++(?![_\[|]|[\w.:+-]+? ?::|(?i:{RST_ADMONITIONS}) ?:))")
_RST_UNDERLINE = re.compile(r"([^\w\s])\1{2,}+$")


class Visible(NamedTuple):
    text: str
    unclosed_comment: int | None = None  # the line on which it opens


def blank_comments(text: str, format: Format) -> Visible:
    if format is Format.RST:
        return Visible(_without_lines(text, set(_rst_comments(text))))
    if format is Format.ASCIIDOC:
        return _without_asciidoc_comments(text)
    visible = Visible(text)
    # Blanking one comment can bring another to the start of its line.
    for _ in range(_ROUNDS if format in _OPENERS else 0):
        before = visible.text
        visible = _without_inline_comments(before, _OPENERS[format])
        if visible.text == before:
            break
    return visible


def _without_lines(text: str, hidden: set[int]) -> str:
    return "\n".join("" if index in hidden else line for index, line in enumerate(text.split("\n")))


def _without_inline_comments(text: str, opener: re.Pattern[str]) -> Visible:
    parts = []
    done = 0
    unclosed = None
    for start, end in _inline_comments(text, opener):
        if end is None:
            unclosed = text.count("\n", 0, start) + 1
            break
        # Without the space, the two sides could join into a new comment.
        glued = text[start - 1 : start].strip() and text[end : end + 1].strip()
        parts += [text[done:start], "\n" * text.count("\n", start, end) or (" " if glued else "")]
        done = end
        if not text[start - 1 : start].strip("\n") or "\n" in parts[-1]:
            done += indent_of(text[end : end + 80].partition("\n")[0])
    return Visible("".join(parts) + text[done:], unclosed)


def _inline_comments(text: str, opener: re.Pattern[str]) -> Iterator[tuple[int, int | None]]:
    """Where each comment starts and ends. One that is never closed has no end."""
    openers = list(opener.finditer(text))
    if not openers:
        return
    shown, in_code = _rendered(text, opener)
    done = 0
    for match in openers:
        start = match.start()
        if start < done or start in in_code:
            continue
        if match[0].startswith("{"):
            rest = _MDX_END.search(text, match.end())
            end = rest.end() if rest and rest[1] and text[start - 1 : start] != "\\" else None
        elif start in shown:
            continue
        elif match[0] == "[":
            rest = _LINK_REFERENCE_REST.match(text, start)
            end = rest.end() if rest else None
        elif (end := _end_of_html_comment(text, start)) is None:
            yield start, None
        if end is not None:
            done = end
            yield start, end


def _end_of_html_comment(text: str, start: int) -> int | None:
    """None if its author forgot to close it, even where a later comment or an arrow in a diagram happens to."""
    closer = text.find("-->", start + 2)
    if closer < 0:
        return None
    end = closer + 3
    closed_by_chance = _NEW_COMMENT.search(text, start, closer) or _MORE_ON_THE_LINE.match(text, end)
    return None if closed_by_chance and _NEW_PARAGRAPH.search(text, start, closer) else end


def _rendered(text: str, opener: re.Pattern[str]) -> tuple[set[int], set[int]]:
    """Tags each opener with its offset and asks GitHub's own renderer which are shown, and which of those as code."""
    tag = "x" + hashlib.sha256(text.encode()).hexdigest()[:12]
    tagged = opener.sub(lambda match: f"{match[0]}{tag}{match.start()}x", text)
    html = to_html(tagged, extensions=["table"])
    offsets = re.compile(rf"{tag}(\d+)x")
    code = "".join(re.findall(r"<code[^<>]*+>([^<]*+)", html))
    return set(map(int, offsets.findall(html))), set(map(int, offsets.findall(code)))


def _lines_of_code(blocks: Sequence[Block]) -> set[int]:
    return {index for block in blocks if block.kind == "code" for index in range(block.line - 1, block.end_line)}


def _rst_comments(text: str) -> Iterator[int]:
    lines = [line.rstrip().expandtabs() for line in text.split("\n")]
    starts = [index for index, line in enumerate(lines) if _RST_COMMENT.match(line)]
    if not starts:
        return
    blocks = split_blocks(text, Format.RST)
    code = _lines_of_code(blocks)
    rows = {block.line - 1 for block in blocks if block.substance.lstrip().startswith("|")}
    end = 0
    for start in starts:
        indent = indent_of(lines[start])
        if start < end or start in code or start in rows or (start > end and _runs_on(lines[start - 1], indent)):
            continue
        end = start + 1
        empty = lines[start].strip() == ".." and not any(lines[end : end + 1])
        while not empty and end < len(lines) and (not lines[end] or indent_of(lines[end]) > indent):
            end += 1
        yield from range(start, end)


def _runs_on(above: str, indent: int) -> bool:
    """Whether a line with this indent continues the paragraph above, where two dots are only two dots."""
    text = above.lstrip()
    return bool(text) and indent_of(above) <= indent and not (text.startswith(".. ") or _RST_UNDERLINE.match(text))


def _without_asciidoc_comments(text: str) -> Visible:
    lines = [line.rstrip() for line in text.split("\n")]
    code = _lines_of_code(split_blocks(text, Format.ASCIIDOC))
    hidden: set[int] = set()
    for index, line in enumerate(lines):
        if index in code or index in hidden:
            continue
        if ASCIIDOC_COMMENT_BLOCK.match(line):
            try:
                hidden.update(range(index, lines.index(line, index + 1) + 1))
            except ValueError:
                return Visible(_without_lines(text, hidden), index + 1)
        elif line.startswith("//") and not line.startswith("///"):
            hidden.add(index)
    return Visible(_without_lines(text, hidden))
