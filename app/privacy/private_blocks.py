"""`<private>` blocks, told apart from the placeholders and type parameters that look like their tag."""

import re
from collections import defaultdict
from typing import NamedTuple

from app.privacy.markdown_code import MarkdownCode
from app.privacy.rules import SecretSpan

_TAG = re.compile(r"<(?P<slash>/?)(?P<name>private)(?P<rest>\s[^<>]{0,200})?(?<!/)>", re.IGNORECASE)
_ATTRIBUTES = re.compile(r"""(?:\s+[\w-]+\s*=\s*(?:\\?"[^"]*"|'[^']*'|[^\s"']+))*\s*""")
_TYPE_NAME_BEFORE = re.compile(r"(?:[A-Za-z0-9_]|::|\btemplate )\Z")
_PLACEHOLDER_BEFORE = re.compile(r"(?:@|/|/\*)\Z")
_PLACEHOLDER_AFTER = re.compile(r"""\\?["'](?![\w$])|[,;)\]}>@]|[.:/](?!\S)|:\d|\\n["']| (?:tag|block|marker)s?\b""")
# The tag is one of several choices, as in `<private> or <public>`.
_CHOICE_BEFORE = re.compile(r"<(?!private)\w+>(?:,? (?:or|and|vs\.?|to) |, | ?[|/] ?)\Z")
_CHOICE_AFTER = re.compile(r"(?: (?:or|and|vs\.?|to) | ?[|/] ?)<\w+>")
_WORD_BEFORE = re.compile(r"[^\W\d] \Z")
_LINE_START = re.compile(r"(?:^|\n)[^\w\n]*+\Z")
_LINE_END = re.compile(r"[ \t\r]*+$", re.MULTILINE)
# The tag stands after other words in a comment of source code, or in a string.
_SOURCE_BEFORE = re.compile(
    r"""(?:(?:^|\s)(?://|/\*)[^\w\n]*+\w[^\n]*+
      | (?:^|\s)/\*\*?\n(?:[ ]*+\*[^\n/]*+\n)*+[ ]*+\*[ ]++\w[^\n]*+
      | (?:[ \t]\#[ ]\w|(?:^|\n)\#[ ][a-z])[^\n]*+
      | (?:\w\(|=[ ]?)[a-z]?(?:"[^"\n]*+|'[^'\n]*+)
    )\Z""",
    re.VERBOSE,
)
_QUOTES = ("`", '"', "'")


class PrivateBlocks(NamedTuple):
    spans: list[SecretSpan]
    unclosed: int | None  # the offset of a block that never closes, and so runs to the end


def private_blocks(text: str) -> PrivateBlocks:
    """Finds the blocks. A tag that is only talked about, or that stands for a value, hides nothing."""
    tags = [tag for tag in _TAG.finditer(text) if not _is_quoted(tag)]
    if not tags:
        return PrivateBlocks([], None)
    code = MarkdownCode(text)
    prose = _OpenTags()
    # In code a tag is only talked about, unless that same code closes it.
    snippets: dict[tuple[int, int], _OpenTags] = defaultdict(_OpenTags)
    spans = []
    for tag in tags:
        snippet = code.around(tag.start())
        open_tags = prose if snippet is None or prose.certain else snippets[snippet]
        if not tag["slash"]:
            open_tags.add(tag)
        elif opener := open_tags.close(tag):
            spans.append(SecretSpan(opener.start(), tag.end(), "private"))
    if not prose.certain:
        return PrivateBlocks(spans, None)
    start = prose.certain[0].start()
    return PrivateBlocks([*spans, SecretSpan(start, len(text.rstrip()), "private")], start)


class _OpenTags:
    """The tags that wait for their `</private>`. A doubtful one opens a block only if that comes."""

    def __init__(self) -> None:
        self.certain: list[re.Match[str]] = []
        self._doubtful: re.Match[str] | None = None

    def add(self, tag: re.Match[str]) -> None:
        if _opens_a_block(tag):
            self.certain.append(tag)
        elif not self.certain and (self._doubtful is None or _is_plain(tag) or not _is_plain(self._doubtful)):
            self._doubtful = tag

    def close(self, closer: re.Match[str]) -> re.Match[str] | None:
        """Returns the tag that this one closes, if any."""
        if self.certain:
            return self.certain.pop()
        opener = self._doubtful
        self._doubtful = None
        return opener if opener and _are_a_pair(opener, closer) else None


def _are_a_pair(opener: re.Match[str], closer: re.Match[str]) -> bool:
    """Whether a doubtful tag and a later `</private>` wrap the text between them, or are only parts of sentences."""
    if _is_type_parameter(opener) and opener["name"] != closer["name"]:
        return False
    touches_its_text = opener.string[opener.end()].isalnum()
    if touches_its_text:
        return True
    if opener["rest"] and _stands_for_a_value(opener):
        return False
    if not _WORD_BEFORE.search(_before(closer)):
        return True
    return bool(_LINE_START.search(_before(opener)) and _LINE_END.match(closer.string, closer.end()))


def _opens_a_block(tag: re.Match[str]) -> bool:
    if not _ATTRIBUTES.fullmatch(tag["rest"] or "") or _is_type_parameter(tag):
        return False
    return not _stands_for_a_value(tag) and not _SOURCE_BEFORE.search(_before(tag))


def _stands_for_a_value(tag: re.Match[str]) -> bool:
    if _PLACEHOLDER_BEFORE.search(_before(tag)) or _CHOICE_BEFORE.search(_before(tag)):
        return True
    return bool(_PLACEHOLDER_AFTER.match(tag.string, tag.end()) or _CHOICE_AFTER.match(tag.string, tag.end()))


def _is_plain(tag: re.Match[str]) -> bool:
    return tag[0] == "<private>"


def _is_type_parameter(tag: re.Match[str]) -> bool:
    return not tag["name"].islower() and _TYPE_NAME_BEFORE.search(_before(tag)) is not None


def _is_quoted(tag: re.Match[str]) -> bool:
    mark = tag.string[tag.end() : tag.end() + 1]
    return mark in _QUOTES and _before(tag).endswith(mark)


def _before(tag: re.Match[str]) -> str:
    return tag.string[max(0, tag.start() - 120) : tag.start()]
