"""The names under `redact`, in prose and as part of an identifier."""

import re
import unicodedata
from collections.abc import Iterator
from html.entities import codepoint2name
from urllib.parse import quote

from app.privacy.rules import CasedText, SecretSpan

# What may close a name and is as often left out, as in "Acme, Inc."
NAME_ENDING = re.compile(r"(?:inc|l\.?l\.?[cp]|l\.?p|ltd|gmbh|co|corp|plc|s\.?a|n\.?a|jr|sr|ооо|ао)\.?", re.I)

_WORD_BREAK = re.compile(r"[\s_,\u2010-\u2015-]+|(?<=[a-z])(?=[A-Z][a-z])|(?=&)|(?<=&)")
# Spaces and dashes, their escapes, and the markup that may close or open between two words.
_SEPARATOR = r"(?:[\s_*`~,+\u2010-\u2015-]|\.(?!\s)|\\n|%20|&(?:nbsp|#160|#xa0|ndash);|</?[a-z]{1,6}+ ?/?>){0,200}+"
_APOSTROPHES = "'’‘ʼ`´"
_OTHER_SPELLINGS = {
    "&": ["and", "\\&"],
    ".": [""],
    "'": ["", "&apos;", "\\'", "''"],
    "ä": ["ae"],
    "ö": ["oe"],
    "ü": ["ue"],
    "ß": ["ss"],
}
_PLURAL = re.compile(r"e?s")
# Chinese and Japanese put no space between words, so their characters never continue a name.
_SPACED_LETTER = re.compile(r"[^\W_\u3040-\u9fff]")
_AFTER_ESCAPE = re.compile(r"(?<=\\[nrt])|(?<=%[0-9a-f]{2})")
# What package, host and database names glue to a name without any change of case.
_GLUED_AFTER = re.compile(r"(?:api|app|client|cloud|corp|db|dev|hq|inc|prod|sdk|server|service|staging)(?![a-z])")
_GLUED_BEFORE = re.compile(r"(?:(?<=\bmy)|(?<=\bpy)|(?<=\blib))")
_DISTINCTIVE = 5  # a shorter name turns up by chance in hashes and in other words


class Name:
    def __init__(self, name: str) -> None:
        name = unicodedata.normalize("NFC", name)
        words = [word for word in _WORD_BREAK.split(name) if word] or [name]
        has_ending = len(words) > 1 and words[-2] != "&" and NAME_ENDING.fullmatch(words[-1])
        self._patterns = [_pattern(words), _pattern(words[:-1])] if has_ending else [_pattern(words)]
        self._is_distinctive = len(name) >= _DISTINCTIVE

    def find(self, text: CasedText) -> Iterator[SecretSpan]:
        for pattern in self._patterns:
            for match in pattern.finditer(text.lower):
                if self._starts(text, match.start()) and self._ends(text, match.end()):
                    yield SecretSpan(*match.span(), "name")

    def _starts(self, text: CasedText, offset: int) -> bool:
        if self._is_word_break(text.exact, offset) or _AFTER_ESCAPE.match(text.lower, offset):
            return True
        return self._is_distinctive and _GLUED_BEFORE.match(text.lower, offset) is not None

    def _ends(self, text: CasedText, offset: int) -> bool:
        if self._is_word_break(text.exact, offset):
            return True
        plural = _PLURAL.match(text.lower, offset)
        is_plural = plural is not None and self._is_word_break(text.exact, plural.end())
        return self._is_distinctive and (is_plural or _GLUED_AFTER.match(text.lower, offset) is not None)

    def _is_word_break(self, text: str, offset: int) -> bool:
        before = text[offset - 1 : offset]
        after = text[offset : offset + 1]
        if not _SPACED_LETTER.match(before) or not _SPACED_LETTER.match(after):
            return True
        if before.isdigit() != after.isdigit():
            return self._is_distinctive
        starts_a_capitalised_word = text[offset + 1 : offset + 2].islower()
        return after.isupper() and (before.islower() or starts_a_capitalised_word)


def _pattern(words: list[str]) -> re.Pattern[str]:
    spelled = ("".join(map(_any_spelling, CasedText.of(word).lower)) for word in words)
    # A name of marks alone must not match the empty text.
    return re.compile(_SEPARATOR.join(spelled) if any(map(str.isalnum, "".join(words))) else re.escape("".join(words)))


def _any_spelling(character: str) -> str:
    """A pattern for the character as typed, decomposed, without its accent, or escaped in HTML, URLs or JSON."""
    if character.isascii() and character.isalnum():
        return character
    spellings = set()
    for each in _APOSTROPHES if character in _APOSTROPHES else character:
        code = ord(each)
        decomposed = unicodedata.normalize("NFD", each)
        spellings |= {
            each,
            decomposed,
            quote(each).lower(),
            f"&#{code};",
            f"&#{code:03};",
            f"&#x{code:x};",
            f"\\u{code:04x}",
        }
        spellings.update(_OTHER_SPELLINGS.get(each, ()))
        if code in codepoint2name:
            spellings.add(f"&{codepoint2name[code].lower()};")
        if decomposed[0].isascii():
            spellings.add(decomposed[0])
    longest_first = sorted(spellings, key=lambda spelling: (-len(spelling), spelling))
    return f"(?:{'|'.join(map(re.escape, longest_first))})"
