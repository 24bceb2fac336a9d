"""The pictures and other files that a document embeds or links, as it writes their addresses."""

import html
import re
from dataclasses import dataclass

from app.plans.document import Document
from app.plans.formats import Format

_TARGET = re.compile(
    r"""
      (?P<markdown>!\[[^\[\]]{0,500})? \]\(\s{0,9}(?: <([^<>\n]{1,500})> | ((?:[^\s()]|\([^\s()]{0,50}\)){1,500}+) )
    | ^\ {0,3}\[(?!\^)[^\[\]\n]{1,200}\]:\ +(?: <([^<>\n]{1,500})> | (\S{1,500}+) )
    | \[\[([^\[\]|\n]{1,300})[|\]]                                                      # a wiki's link
    | (?:(?P<html><img\b[^<>]{0,500}?\ssrc)|\b(?:src|srcset|href|data))
        \ ?=\ ?(?: "([^"\n]{1,500})" | '([^'\n]{1,500})' | ([^\s"'<>{]{1,500}+) )
    | (?:\bfrom\ |\b(?:require|useBaseUrl)\()["']([^"'\n]{1,300})["']                     # MDX
    | ^[\ \t*+-]{0,40}+(?:\.\.\ (?:\|[^|\n]{1,100}\|\ )?(?:(?P<rst>image::|figure::)|[\w-]{1,30}::|_[^:\n]{1,200}:)
        |:file:|(?:```|:::)\{(?:image|figure)\})\ +(\S[^\n]{0,500})                      # reStructuredText and MyST
    | <([^\s<>`]{1,300})>` | :download:`([^`<>]{1,300})`
    | \b(?:(?P<asciidoc>image::?)|link:|[a-z][a-z0-9]{1,20}::)([^\s\[:][^\[\n]{0,300})\[ # AsciiDoc
    """,
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_EMBEDS = ("markdown", "html", "rst", "asciidoc")
_ATTRIBUTE = re.compile(r"^:([\w-]{1,50}): +(\S.{0,300})", re.MULTILINE)


@dataclass(frozen=True)
class Figure:
    address: str
    embedded: bool  # and so a picture, whatever its address ends in


def figures(document: Document) -> list[Figure]:
    """In the order of the text. Examples in Markdown's code do not count."""
    format = Format.of(document.path)
    attributes = dict(_ATTRIBUTE.findall(document.text)) if format is Format.ASCIIDOC else {}
    found = []
    for match in _TARGET.finditer(_without_examples(document) if format is Format.MARKDOWN else document.text):
        assert match.lastindex is not None
        address = html.unescape(match[match.lastindex]).strip()
        address = re.sub(r"\{([\w-]{1,50})\}", lambda name: attributes.get(name[1], name[0]).strip(), address)
        if match["asciidoc"] and (folder := attributes.get("imagesdir")) and "://" not in address:
            found.append(Figure(f"{folder.strip()}/{address}", embedded=True))
        else:
            found.append(Figure(address, embedded=any(match[name] for name in _EMBEDS)))
    return found


def _without_examples(document: Document) -> str:
    lines = document.text.split("\n")
    for block in document.blocks:
        is_markup = lines[block.line - 1].lstrip().startswith(("<", "```{"))
        if block.kind == "code" and not is_markup:
            lines[block.line - 1 : block.end_line] = [""] * (block.end_line - block.line + 1)
    return re.sub(r"(?<!`)`[^`\n]+`(?!`)", "`code`", "\n".join(lines))
