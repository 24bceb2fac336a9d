"""A tree's paths, sorted once so that any folder's files are found without reading them all."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator


class PathIndex(Collection[str]):
    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = sorted(paths, key=str.lower)

    @classmethod
    def of(cls, paths: Collection[str]) -> "PathIndex":
        return paths if isinstance(paths, PathIndex) else cls(paths)

    def starting_with(self, prefix: str) -> list[str]:
        """The paths that start with `prefix`, in any letter case."""
        first = bisect_left(self._paths, prefix.lower(), key=str.lower)
        last = bisect_left(self._paths, prefix.lower() + "\U0010ffff", key=str.lower)
        return self._paths[first:last]

    def inside(self, folder: str) -> list[str]:
        return [path for path in self.starting_with(f"{folder}/") if path.startswith(folder)]

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and path in self.starting_with(path)

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)
