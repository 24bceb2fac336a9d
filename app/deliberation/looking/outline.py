"""Finds the function or class around a line of any language, by indentation."""

import re
from collections.abc import Sequence

LONGEST_HEADER = 240
LONGEST_BLOCK = 120
FURTHEST_HEADER = 600
AROUND = 12

_DEFINITION = re.compile(
    r"""
      (?:(?:export|default|public|private|protected|internal|static|async|pub(?:\(\w+\))?|abstract|final|data)\s+)*+
      (?:def|defp|defmodule|class|module|func|function|fn|fun|struct|enum|interface|trait|impl|message|type)\s+[\w(*<]
    | (?i:create\s+(?:\w+\s+){0,3}(?:table|view|trigger|function))\b
    | (?:export\s+)?(?:const|let|var)\s+\w+[^=]*+=\s*+(?:async\s+)?(?:function\b|\([^()]*+\)[^=]*+=>|\w+\s*+=>)
    | (?!(?:if|else|elif|for|foreach|while|switch|catch|return|try|with|using|when|match|select|defer|go|case)\b)
      [A-Za-z_][^=;(]*+\([^;]*\{$
    """,
    re.VERBOSE,
)
_CLOSER = re.compile(r"(?:[}\])]++[,;]?|end)$")
_CONTINUATION = re.compile(r"[)\]{}]|(?:rescue|ensure|where)\b")


def is_definition(line: str) -> bool:
    return len(line) <= LONGEST_HEADER and _DEFINITION.match(line.strip()) is not None


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def header_of(lines: Sequence[str], index: int) -> int | None:
    """The definition that this line is, or is inside."""
    if is_definition(lines[index]):
        return index
    depth = _indent(lines[index])
    for at in range(index - 1, max(index - FURTHEST_HEADER, -1), -1):
        line = lines[at]
        if depth == 0:
            break
        if line.strip() and _indent(line) < depth and not _CONTINUATION.match(line.lstrip()):
            if is_definition(line):
                return at
            depth = _indent(line)
    return None


def _block(lines: Sequence[str], header: int) -> range:
    depth = _indent(lines[header])
    for at in range(header + 1, min(len(lines), header + FURTHEST_HEADER)):
        text = lines[at].strip()
        if not text or _indent(lines[at]) > depth:
            continue
        if _CLOSER.match(text):
            return range(header, at + 1)
        if is_definition(text) or not (lines[at - 1].strip() or _CONTINUATION.match(text)):
            return range(header, at)
    return range(header, min(len(lines), header + FURTHEST_HEADER))


def passage(lines: Sequence[str], index: int, longest: int = LONGEST_BLOCK) -> list[int]:
    """The lines to show for this one: its function or, of a long one, the first line and those nearby."""
    header = header_of(lines, index)
    if header is None:
        return list(range(max(index - AROUND // 2, 0), min(index + AROUND, len(lines))))
    block = _block(lines, header)
    if len(block) <= longest and index in block:
        return list(block)
    start = max(header, index - longest // 2)
    stop = min(start + longest, max(block.stop, index + 1))
    return sorted({header, *range(start, stop)})
