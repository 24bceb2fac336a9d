"""What every source of a repository's files offers. Nothing here is filtered yet."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from typing import Protocol, runtime_checkable

LARGEST_FILE = 2**20  # a larger one is listed, but is not searched and may not be readable
LARGEST_DIAGRAM = 10 * 2**20


class Tree(Protocol):
    @property
    def sizes(self) -> Mapping[str, int]:
        """Bytes of each regular file, by path. Symlinks and submodules are not listed."""

    async def read(self, path: str) -> bytes: ...


@runtime_checkable
class SearchableTree(Tree, Protocol):
    @property
    def commit(self) -> str:
        """Empty for a working folder."""

    @property
    def links(self) -> Collection[str]:
        """The paths of symlinks and submodules, which exist but are not followed."""

    @property
    def left_out(self) -> Collection[str]:
        """The paths that a sparse checkout lacks."""

    @property
    def cut_short(self) -> bool:
        """Whether it has more files than were listed, as a very large folder outside git has."""

    async def read_many(self, paths: Sequence[str]) -> dict[str, bytes]:
        """The bytes of each file. One that cannot be read is left out."""

    async def files_matching(self, patterns: Sequence[str]) -> list[list[str] | None]:
        """For each RE2 pattern, every file with a line that matches it, or None if that took too long."""


def blob_name(data: bytes) -> str:
    """The hash by which git names a file's content."""
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
