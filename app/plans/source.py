"""A file's unfiltered text, with what it takes to write it back byte for byte."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from app.plans.encodings import detect_encoding

BOM = "\ufeff"

# Below this, the library's guesses are often wrong.
_LEAST_CONFIDENCE = 0.1
# UTF-16 with no mark and ISO-2022 can be valid UTF-8 too.
_OTHER_ENCODING = re.compile(rb"\0|\x1b\$")
# What other alphabets, and UTF-8 with a stray byte, turn into when they are taken for a Western code page.
_GIBBERISH = re.compile(
    r"[ÐðÝýÞþ¤¦¨¯¸ƒˆ˜†‡]"  # characters that Western text hardly uses
    r"|[a-zß-öø-ÿ][À-ÖØ-ÞŒŠŽŸ]"  # a capital inside a word
    r"|[£¥±©®¹³¼¾][a-zß-öø-ÿ]{2}|[a-z][±•]"  # a sign in place of a letter
    r"|(?<![A-Za-z])[À-ÖØ-öø-ÿ]{2}(?![A-Za-z])|[¡-ÿ]{3}"  # nothing but accents
    r"|[ÂÃ][\xa0-¿]|â€"  # UTF-8
)
_LONE_CR = re.compile(r"\r(?![\r\n])")


class NotText(ValueError):
    """The bytes cannot be read as text. The message completes a sentence that starts with the file's name."""


@dataclass(frozen=True)
class Source:
    content: str = field(repr=False)
    encoding: str = "utf-8"

    @classmethod
    def read(cls, data: bytes) -> "Source":
        """Decodes a file, or raises NotText."""
        if not _OTHER_ENCODING.search(data):
            with suppress(UnicodeDecodeError):
                return cls(data.decode())
        guess = detect_encoding(data, max_bytes=len(data), prefer_superset=True, no_match_encoding=None)
        if guess["encoding"] and guess["confidence"] >= _LEAST_CONFIDENCE:
            encoding = _keeping_the_mark(guess["encoding"], data)
            content = data.decode(encoding, "replace")
            one_byte_a_letter = len(content) == len(data)
            garbled = "\ufffd" in content or (one_byte_a_letter and _GIBBERISH.search(content))
            if "\0" not in content and not garbled:
                return cls(content, encoding)
        raise NotText(_why_not_text(data))

    @classmethod
    def decode(cls, data: bytes) -> "Source | None":
        """None if the bytes are not text."""
        try:
            return cls.read(data)
        except NotText:
            return None

    @property
    def text(self) -> str:
        return self.content.removeprefix(BOM)

    @cached_property
    def ends_lines_with_cr(self) -> bool:
        """Whether CR alone is the line ending. Git and GitHub then count other lines than an editor does."""
        return len(_LONE_CR.findall(self.content)) > self.content.count("\n")

    @cached_property
    def lines(self) -> list[str]:
        """The lines, without their endings. A stray CR ends none, as in git."""
        text = self.text.replace("\r\n", "\n")
        return (text.replace("\r", "\n") if self.ends_lines_with_cr else text).split("\n")

    def can_hold(self, text: str) -> bool:
        return text.encode(self.encoding, "replace").decode(self.encoding) == text


def _keeping_the_mark(encoding: str, data: bytes) -> str:
    """The codec that leaves a byte-order mark in the text, so that writing it back keeps the byte order."""
    name = codecs.lookup(encoding).name.removesuffix("-sig")
    if name in ("utf-16", "utf-32"):
        return name + ("-le" if data.startswith(codecs.BOM_LE) else "-be")
    return name


def _why_not_text(data: bytes) -> str:
    if b"\0" in data:
        line = data.count(b"\n", 0, data.index(b"\0")) + 1
        return f"is a binary file, not text: line {line} has a NUL byte. If it is a plan, save it as UTF-8."
    line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
    return f"has bytes on line {line} that are not UTF-8, and its encoding is unclear. Please save it as UTF-8."
