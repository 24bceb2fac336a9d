"""A file's unfiltered text, with what it takes to write it back byte for byte."""

import codecs
import math
from dataclasses import dataclass, field
from functools import cached_property

from charset_normalizer import from_bytes

BOM = "\ufeff"

# Left to choose among every code page, the detector reads a lone é or ü as some rarer alphabet.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "gb2312"]
_BYTE_ORDERS = {
    ("utf_16", codecs.BOM_UTF16_LE): "utf_16_le",
    ("utf_16", codecs.BOM_UTF16_BE): "utf_16_be",
    ("utf_32", codecs.BOM_UTF32_LE[:2]): "utf_32_le",
    ("utf_32", codecs.BOM_UTF32_BE[:2]): "utf_32_be",
}


@dataclass(frozen=True)
class Source:
    content: str = field(repr=False)
    encoding: str = "utf_8"

    @classmethod
    def decode(cls, data: bytes) -> "Source | None":
        """None if the bytes are not text."""
        matches = from_bytes(
            data, steps=1, chunk_size=len(data), threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False
        )
        # Valid UTF-8 is UTF-8, though the detector ranks a code page higher for a plan with box drawings.
        match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
        if match is None or "\0" in str(match):
            return None
        encoding = _BYTE_ORDERS.get((match.encoding, data[:2]), match.encoding)
        return cls(data.decode(encoding), encoding)

    @property
    def text(self) -> str:
        return self.content.removeprefix(BOM)

    @cached_property
    def lines(self) -> list[str]:
        """Lines as git numbers them, without their endings."""
        return self.text.replace("\r\n", "\n").split("\n")

    def can_hold(self, text: str) -> bool:
        return text.encode(self.encoding, "replace").decode(self.encoding) == text
