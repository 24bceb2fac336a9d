"""Which lines of a comment are its writer's own prose, as GitHub's Markdown parser sees them."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping

from handlers.cmark import Options, to_html
from handlers.values import Malformed

MAX_COMMENT_BYTES = 262_144
_NOT_PROSE = ("pre", "code", "kbd", "samp", "details")


def split_lines(body: str) -> list[str]:
    if len(body.encode()) > MAX_COMMENT_BYTES:
        raise Malformed(f"The comment is over the limit of {MAX_COMMENT_BYTES:,} bytes.")
    return body.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def quote_depths(lines: list[str], columns: Mapping[int, int]) -> dict[int, int]:
    """For spots given as {line: column}, how many quotes deep each is. Those in code or HTML are left out.

    The parser reports no positions inside a paragraph, so each spot is labelled and looked for in the output.
    """
    if not columns:
        return {}
    label = "x" + hashlib.sha256("\n".join(lines).encode()).hexdigest()[:12]  # a text cannot hold its own hash
    source = "\n".join(
        f"{line[: columns[index]]}{label}{index}x{line[columns[index] :]}" if index in columns else line
        for index, line in enumerate(lines)
    )
    # Without raw HTML, spots in HTML blocks and comments vanish. With it, those between two tags show as nested.
    plain = _find_labels(to_html(source), label)
    raw = _find_labels(to_html(source, Options.CMARK_OPT_UNSAFE), label) if "<" in source else plain
    return {index: max(depth, raw[index]) for index, depth in plain.items() if index in raw}


def prose_of(lines: list[str]) -> str:
    """The text that stands outside quotes, code, links and hidden comments."""
    html = to_html("\n".join(lines), Options.CMARK_OPT_UNSAFE)
    pieces = []
    opened: Counter[str] = Counter()
    for closing, tag, text in re.findall(r"(?s)<!--.*?(?:-->|\Z)|<(/?)([a-z]++)[^<>]*+>|([^<]++)", html.lower()):
        if tag:
            opened[tag] = max(0, opened[tag] + (-1 if closing else 1))
        elif not any(opened[name] for name in (*_NOT_PROSE, "blockquote", "a")):
            pieces.append(text)
    return " ".join(pieces)


def _find_labels(html: str, label: str) -> dict[int, int]:
    depths = {}
    opened: Counter[str] = Counter()
    for closing, tag, index in re.findall(rf"<(/?)([a-z]++)[^<>]*+>|{label}([0-9]+)x", html.lower()):
        if tag:
            opened[tag] = max(0, opened[tag] + (-1 if closing else 1))
        elif not any(opened[name] for name in _NOT_PROSE):
            depths[int(index)] = opened["blockquote"]
    return depths
