"""Splits a document into paragraphs, headings and code, each reduced to its substance."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from app.plans.formats import Format
from app.plans.markdown import markdown_parts
from app.plans.parts import Kind, TextPart, code_parts
from app.plans.splitter import split_parts
from app.plans.ticks import chosen_lines

_MAX_SECTION = 200
_STARTED_TASK = re.compile(r"^([ \t]*+[-*+] )\[[-~]\]", re.MULTILINE)  # as Kiro marks one
_FIRST_FIELD = re.compile(r"[\w-]+ ?[:=]|#")
# A few words at most, so that no part of the design can be put there unread.
_STATUS = re.compile(r""" *+(- )?status ?[:=] *+["']?[^\W\d]+(?:[ -][^\W\d]+){0,2}["']?$""", re.IGNORECASE)


@dataclass(frozen=True)
class Block:
    kind: Kind
    line: int
    end_line: int
    section: str
    substance: str


@lru_cache(maxsize=4)  # the job that finds a plan and the run that reviews it each read the text
def split_blocks(text: str, format: Format, *, is_task_file: bool = False) -> tuple[Block, ...]:
    if is_task_file:
        text = _STARTED_TASK.sub(r"\1[ ]", text)
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    parts = _parts([line.rstrip().expandtabs(4) for line in text.split("\n")], format)
    chosen = chosen_lines(parts, is_task_file)
    blocks = []
    section = ""
    for part in parts:
        if part.kind == "heading":
            section = " ".join(" ".join(part.lines).split())[:_MAX_SECTION]
        tick = "[x] " if part.line in chosen else "[ ] "
        box = "" if part.ticked is None else tick
        blocks.append(Block(part.kind, part.line, part.end_line, section, part.prefix + box + part.body))
    return tuple(blocks)


def _parts(lines: list[str], format: Format) -> list[TextPart]:
    if format is Format.SOURCE:
        return list(code_parts(lines, 0, len(lines)))
    end = _end_of_front_matter(lines)
    body = [""] * end + lines[end:]
    find_parts = split_parts if format in (Format.RST, Format.ASCIIDOC) else markdown_parts
    return [*code_parts(_without_status(lines[:end]), 0, end), *find_parts(body, format)]


def _without_status(front_matter: list[str]) -> list[str]:
    """Leaves out a plan's or a task's status, which says how far the work is and not what it is."""
    lines = [(status[1] or "") if (status := _STATUS.match(line)) else line for line in front_matter]
    return lines if any(lines[1:-1]) else [""] * len(lines)


def _end_of_front_matter(lines: list[str]) -> int:
    fence = lines[0]
    if fence in ("---", "+++") and fence in lines[1:] and _FIRST_FIELD.match(lines[1]):
        return lines.index(fence, 1) + 1
    return 0
