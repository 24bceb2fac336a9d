"""The files of one commit, read from a copy on this machine's disk."""

import os
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from io import FileIO

from app.code import reading
from app.code.matching import files_matching
from app.code.tree import LARGEST_FILE
from app.plans import Unreadable


class CommitTree:
    """Until it is closed its copy counts as in use, and it stays readable even if the copy is deleted."""

    left_out: Collection[str] = ()
    cut_short = False

    def __init__(
        self, commit: str, contents: FileIO, sizes: Mapping[str, int], offsets: Mapping[str, int], links: list[str]
    ) -> None:
        self.commit = commit
        self.sizes = sizes
        self.links = links
        self._contents = contents
        self._offsets = offsets
        self.read_large: Callable[[str], Awaitable[bytes]] | None = None  # reads a file that was not fetched

    async def read(self, path: str) -> bytes:
        data = self._content(path)
        if data is None and self.read_large and path in self.sizes:
            return await self.read_large(path)
        if data is None:
            why = f"over {LARGEST_FILE // 1024:,} KiB, and was not fetched" if path in self.sizes else "missing"
            raise Unreadable(f"{path} is {why}.")
        return data

    async def read_many(self, paths: Sequence[str]) -> dict[str, bytes]:
        return await reading.read_many(paths, self._content)

    async def files_matching(self, patterns: Sequence[str]) -> list[list[str] | None]:
        return await files_matching(patterns, self._offsets, self._content)

    def close(self) -> None:
        self._contents.close()

    def _content(self, path: str) -> bytes | None:
        offset = self._offsets.get(path)
        return None if offset is None else os.pread(self._contents.fileno(), self.sizes[path], offset)
