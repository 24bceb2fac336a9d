"""A repository's files with its organisation's central records among them, each under its own repository's name."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from app.code.tree import SearchableTree


@dataclass(frozen=True)
class RecordTree:
    """The documents of another repository that may be searched."""

    repository: str  # owner/repo
    tree: SearchableTree
    paths: Sequence[str]


class Record(NamedTuple):
    source: RecordTree
    path: str  # in its own repository


class TreeWithRecords:
    """A record wins over a file of the same path, so that no pull request can forge or replace one."""

    def __init__(self, own: SearchableTree, sources: Sequence[RecordTree]) -> None:
        self.commit = own.commit
        self.links = own.links
        self.left_out = own.left_out
        self.cut_short = own.cut_short
        self.records = {f"{each.repository}/{path}": Record(each, path) for each in sources for path in each.paths}
        of_records = {name: record.source.tree.sizes[record.path] for name, record in self.records.items()}
        self.sizes: Mapping[str, int] = {**own.sizes, **of_records}
        self._own = own
        self._sources = sources

    async def read(self, path: str) -> bytes:
        record = self.records.get(path)
        return await (record.source.tree.read(record.path) if record else self._own.read(path))

    async def read_many(self, paths: Sequence[str]) -> dict[str, bytes]:
        found = await self._own.read_many([path for path in paths if path not in self.records])
        for source in self._sources:
            records = filter(None, map(self.records.get, paths))
            files = await source.tree.read_many([record.path for record in records if record.source is source])
            found |= {f"{source.repository}/{path}": data for path, data in files.items()}
        return found

    async def files_matching(self, patterns: Sequence[str]) -> list[list[str] | None]:
        trees = [self._own, *(source.tree for source in self._sources)]
        by_tree = await asyncio.gather(*(tree.files_matching(patterns) for tree in trees))
        return [self._joined(found) for found in zip(*by_tree, strict=True)]

    def _joined(self, found: Sequence[list[str] | None]) -> list[str] | None:
        if None in found:
            return None
        paths = [path for path in found[0] or () if path not in self.records]
        for source, matching in zip(self._sources, found[1:], strict=True):
            named = (f"{source.repository}/{path}" for path in matching or ())
            paths += [name for name in named if name in self.records]
        return paths
