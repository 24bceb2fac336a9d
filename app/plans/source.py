"""A file's unfiltered text, with what it takes to write it back byte for byte."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import chardet

BOM = "\ufeff"

# Below this, the library's guesses are often wrong.
_LEAST_CONFIDENCE = 0.2
# Windows-1252 with a few accents never gets there. It is enough that it scores this share of the best guess.
_WESTERN_SHARE = 0.35
_WESTERN = "Windows-1252"
# UTF-16 with no mark and ISO-2022 can be valid UTF-8 too.
_OTHER_ENCODING = re.compile(rb"\0|\x1b\$")
# English uses these too, so they point to no other language, and only mislead the library.
_SEEN_IN_ENGLISH = "éïµ‘’“”–—…•·€£©®™°±×§\xa0".encode(_WESTERN)
# What other alphabets turn into in Windows-1252, where the library cannot tell.
_GIBBERISH = re.compile(
    r"[ÐðÝýÞþ¤¦¨¯¸ƒˆ˜†‡]"  # characters that Western text hardly uses
    r"|[a-zß-öø-ÿ][À-ÖØ-ÞŒŠŽŸ]"  # a capital inside a word
    r"|[£¥±©®¹³¼¾][a-zß-öø-ÿ]{2}"  # a sign in place of a letter
    r"|(?<![A-Za-z])[À-ÖØ-öø-ÿ]{2}(?![A-Za-z])|[À-ÖØ-öø-ÿ]{3}"  # nothing but accents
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
        if (encoding := _detect(data)) and not _is_damaged_utf8(data):
            with suppress(UnicodeDecodeError):
                content = data.decode(encoding)
                if "\0" not in content:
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


def _detect(data: bytes) -> str | None:
    """The encoding, or None if the library is unsure of it."""
    sample = _telling_words(data)
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=len(data),
        prefer_superset=True,
        no_match_encoding=None,
        empty_input_encoding=None,
    )
    best = guesses[0]
    if best["encoding"] and best["confidence"] >= _LEAST_CONFIDENCE:
        return _keeping_the_mark(best["encoding"], data)
    close = [guess["encoding"] for guess in guesses if guess["confidence"] >= _WESTERN_SHARE * best["confidence"]]
    may_be_western = not sample or _WESTERN in close
    return _WESTERN if may_be_western and not _GIBBERISH.search(data.decode(_WESTERN, "replace")) else None


def _telling_words(data: bytes) -> bytes:
    """The words that show the encoding. Given a whole English plan, the library is sure only of the English."""
    if _OTHER_ENCODING.search(data):
        return data
    return b" ".join(word for word in data.split() if not word.translate(None, _SEEN_IN_ENGLISH).isascii())


def _keeping_the_mark(encoding: str, data: bytes) -> str:
    """The codec that leaves a byte-order mark in the text, so that writing it back keeps the byte order."""
    name = codecs.lookup(encoding).name.removesuffix("-sig")
    if name in ("utf-16", "utf-32"):
        return name + ("-le" if data.startswith(codecs.BOM_LE) else "-be")
    return name


def _is_damaged_utf8(data: bytes) -> bool:
    """Whether it is UTF-8 with stray bytes. The library takes that for a code page, which garbles the rest."""
    text = data.decode(errors="replace")
    broken = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - broken
    return b"\0" not in data and 0 < broken <= sound


def _why_not_text(data: bytes) -> str:
    if b"\0" in data:
        line = data.count(b"\n", 0, data.index(b"\0")) + 1
        return f"is a binary file, not text: line {line} has a NUL byte. If it is a plan, save it as UTF-8."
    line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
    return f"has bytes on line {line} that are not UTF-8, and its encoding is unclear. Please save it as UTF-8."
