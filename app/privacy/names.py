"""The names under `redact`, in prose and as part of an identifier."""

import re
from collections.abc import Iterator

from app.privacy.rules import Span, Text

_WORD_BREAK = re.compile(r"[\s_-]+|(?<=[a-z])(?=[A-Z][a-z])")
_SEPARATOR = r"(?:(?:\s|\\n){1,200}+|[_.+-]|%20)?"
# Chinese and Japanese put no space between words, so their characters never continue a name.
_SPACED_LETTER = re.compile(r"[^\W_\u3040-\u9fff]")
_AFTER_ESCAPE = re.compile(r"(?<=\\[nrt])|(?<=%[0-9a-f]{2})")
# What package, host and database names glue to a name without any change of case.
_GLUED_AFTER = re.compile(r"(?:api|app|client|cloud|corp|db|dev|hq|inc|prod|sdk|server|service|staging)(?![a-z])")
_GLUED_BEFORE = re.compile(r"(?:(?<=\bmy)|(?<=\bpy)|(?<=\blib))")
_DISTINCTIVE = 5  # a shorter name turns up by chance in hashes and in other words


class Name:
    def __init__(self, name: str) -> None:
        words = [word for word in _WORD_BREAK.split(name) if word] or [name]
        self._pattern = re.compile(_SEPARATOR.join(re.escape(Text.of(word).lower) for word in words))
        self._is_distinctive = len(name) >= _DISTINCTIVE

    def find(self, text: Text) -> Iterator[Span]:
        for match in self._pattern.finditer(text.lower):
            if self._starts(text, match.start()) and self._ends(text, match.end()):
                yield Span(*match.span(), "name")

    def _starts(self, text: Text, offset: int) -> bool:
        if self._is_word_break(text.exact, offset) or _AFTER_ESCAPE.match(text.lower, offset):
            return True
        return self._is_distinctive and _GLUED_BEFORE.match(text.lower, offset) is not None

    def _ends(self, text: Text, offset: int) -> bool:
        if self._is_word_break(text.exact, offset):
            return True
        return self._is_distinctive and _GLUED_AFTER.match(text.lower, offset) is not None

    def _is_word_break(self, text: str, offset: int) -> bool:
        before, after = text[offset - 1 : offset], text[offset : offset + 1]
        if not _SPACED_LETTER.match(before) or not _SPACED_LETTER.match(after):
            return True
        if before.isdigit() != after.isdigit():
            return self._is_distinctive
        starts_a_capitalised_word = text[offset + 1 : offset + 2].islower()
        return after.isupper() and (before.islower() or starts_a_capitalised_word)
