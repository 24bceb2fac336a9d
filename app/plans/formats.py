"""The formats that a document may have."""

from enum import Enum, auto
from pathlib import PurePosixPath


class Format(Enum):
    MARKDOWN = auto()
    MDX = auto()
    RST = auto()
    ASCIIDOC = auto()
    TEXT = auto()
    SOURCE = auto()

    @classmethod
    def of(cls, path: str) -> "Format":
        if path in _WRITTEN_ON_GITHUB:
            return cls.MARKDOWN
        suffix = PurePosixPath(path).suffix.lower().removeprefix(".")
        return _BY_SUFFIX.get(suffix, cls.SOURCE if suffix[:1].isalpha() else cls.TEXT)


_WRITTEN_ON_GITHUB = ("comment", "description")
_BY_SUFFIX = {
    "md": Format.MARKDOWN,
    "markdown": Format.MARKDOWN,
    "mdx": Format.MDX,
    "rst": Format.RST,
    "adoc": Format.ASCIIDOC,
    "asciidoc": Format.ASCIIDOC,
    "txt": Format.TEXT,
    "text": Format.TEXT,
}
