"""Markdown as its reader sees it. A quote is shown as plain text, in which its marks would only be clutter."""

import re

_CODE_SPAN = r"(?P<code>`[^`\n]{1,300}+`)"
_LINK = r"(?<![\w\]])!?\[(?P<label>[^\[\]\n]{1,300}+)\]\([^\s()]{1,1000}+\)"
_BOLD = r"(?<![\w*/])\*\*(?P<bold>[\w`\[][^*\n]{0,300}+)(?<!\s)\*\*(?![\w*/])"
_HEADING = r"^#{2,6} "  # one alone may start a comment in code
_MARKUP = re.compile("|".join([_CODE_SPAN, _LINK, _BOLD, _HEADING]), re.MULTILINE)


def without_markup(text: str) -> str:
    """Drops links' addresses and the marks of bold text and headings. Code spans stay as they are."""
    return _MARKUP.sub(_words_of, text)


def _words_of(match: re.Match[str]) -> str:
    return match["code"] or without_markup(match["label"] or match["bold"] or "")
