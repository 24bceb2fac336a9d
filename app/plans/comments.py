"""Blanks the comments that a reader of the rendered document never sees. Every line keeps its number."""

import hashlib
import re
from collections.abc import Iterator

import cmarkgfm

from app.plans.blocks import Format, indent_of, split_blocks

_ROUNDS = 4
_HTML = r"<!--"
_LINK_REFERENCE = r"\[(?<![^\n]\[)(?=[^\[\]\n]{0,100}\]: *+(?:#|<>)\s)"
_OPENERS = {
    Format.MARKDOWN: re.compile(f"{_HTML}|{_LINK_REFERENCE}"),
    Format.MDX: re.compile(rf"{_HTML}|{_LINK_REFERENCE}|\{{ ?/\*"),
}
_LINK_REFERENCE_REST = re.compile(
    r"""[^\]]*+\]: *+(?:#|<>)(?:\s?\ *+(?:\((?:[^()\n]|\n(?!\ *+\n))*+\)|"(?:[^"\n]|\n(?!\ *+\n))*+"))?.*"""
)
_COMMENT_END_OR_NEW_PART = re.compile(r"-->|\n *+(?:#|```|~~~)|\Z")
_MDX_END = re.compile(r"\*/ ?\}|\Z")
_RST_COMMENT = re.compile(r"\s*+\.\.(?:$|\s++(?![_\[|]|[\w.:+-]+? ?::(?:\s|$)))")
_ASCIIDOC_DELIMITER = re.compile(r"/{4,}$|-{4,}$|\.{4,}$|\+{4,}$|```")


def blank_comments(text: str, format: Format) -> str:
    # Blanking one comment can bring another to the start of its line.
    for _ in range(_ROUNDS):
        text, before = _blank_once(text, format), text
        if text == before:
            break
    return text


def _blank_once(text: str, format: Format) -> str:
    if format in (Format.RST, Format.ASCIIDOC):
        lines = text.split("\n")
        hidden = set(_rst_comments(text, lines) if format is Format.RST else _asciidoc_comments(lines))
        text = "\n".join("" if index in hidden else line for index, line in enumerate(lines))
    parts, done = [], 0
    for start, end in _inline_comments(text, _OPENERS.get(format, re.compile(_HTML))):
        # Without the space, the two sides could join into a new comment.
        glued = text[start - 1 : start].strip() and text[end : end + 1].strip()
        parts += [text[done:start], "\n" * text.count("\n", start, end) or (" " if glued else "")]
        done = end
        if not text[start - 1 : start].strip("\n") or "\n" in parts[-1]:
            done += indent_of(text[end : end + 80].partition("\n")[0])
    return "".join(parts) + text[done:]


def _inline_comments(text: str, opener: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    openers = list(opener.finditer(text))
    if not openers:
        return
    shown, in_code = _rendered(text, opener)
    done = 0
    stop = None
    for match in openers:
        start = match.start()
        if start < done or start in in_code or (start in shown and text[start - 1 : start] == "\\"):
            continue
        if match[0] != _HTML:
            rest = _LINK_REFERENCE_REST.match(text, start) if match[0] == "[" else _MDX_END.search(text, match.end())
            done = rest.end() if rest else match.end()
        elif start in shown:
            # A stray opener in a sentence must not swallow the sections up to some later arrow.
            if stop is None or stop.start() < start:
                stop = _COMMENT_END_OR_NEW_PART.search(text, start + 2)
            if stop is None or stop[0] != "-->":
                continue
            done = stop.end()
        else:
            closer = text.find("-->", start + 2)
            done = closer + 3 if closer >= 0 else len(text)
        yield start, done


def _rendered(text: str, opener: re.Pattern[str]) -> tuple[set[int], set[int]]:
    """Tags each opener with its offset and asks GitHub's own renderer which are shown, and which of those as code."""
    tag = "x" + hashlib.sha256(text.encode()).hexdigest()[:12]
    html = cmarkgfm.markdown_to_html(opener.sub(lambda match: f"{match[0]}{tag}{match.start()}x", text))
    offsets = re.compile(rf"{tag}(\d+)x")
    shown = re.sub(r"<[^<>]*+>", "", html)
    code = "".join(re.findall(r"<code[^<>]*+>([^<]*+)", html))
    return set(map(int, offsets.findall(shown))), set(map(int, offsets.findall(code)))


def _rst_comments(text: str, lines: list[str]) -> Iterator[int]:
    starts = [index for index, line in enumerate(lines) if _RST_COMMENT.match(line)]
    blocks = split_blocks(text, Format.RST) if starts else []
    code = {index for block in blocks if block.kind == "code" for index in range(block.line - 1, block.end_line)}
    end = 0
    for start in starts:
        if start < end or start in code:
            continue
        end, indent = start + 1, indent_of(lines[start])
        empty = lines[start].strip() == ".." and not "".join(lines[end : end + 1]).strip()
        while not empty and end < len(lines) and (not lines[end].strip() or indent_of(lines[end]) > indent):
            end += 1
        yield from range(start, end)


def _asciidoc_comments(lines: list[str]) -> Iterator[int]:
    inside = ""
    for index, line in enumerate(line.rstrip() for line in lines):
        if not inside and (delimiter := _ASCIIDOC_DELIMITER.match(line)):
            inside = delimiter[0]
            hidden = inside[0] == "/"
        elif inside:
            hidden = inside[0] == "/"
            inside = "" if line == inside else inside
        else:
            hidden = line.startswith("//") and not line.startswith("///")
        if hidden:
            yield index
