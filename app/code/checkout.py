"""The files of a working folder: a git checkout, or a plain folder such as an unpacked zip."""

import os
import stat
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from app.code import reading
from app.code.git import NO_GIT, GitError
from app.code.ignoring import walk
from app.code.matching import files_matching
from app.code.tree import LARGEST_FILE
from app.plans import Unreadable

MOST_ENTRIES_IN_A_PROJECT = 300_000
MOST_ENTRIES_ELSEWHERE = 5_000  # the folder may be someone's home


class _Listing(NamedTuple):
    names: list[str]
    cut_short: bool


@dataclass(frozen=True)
class Checkout:
    root: Path
    commit = ""

    def git(self, *args: str) -> bytes:
        # A checkout's own config could otherwise name a program to run.
        command = ["git", "-c", "core.fsmonitor=false", "-C", str(self.root), *args]
        try:
            return subprocess.run(command, capture_output=True, check=True).stdout
        except FileNotFoundError:
            raise GitError(NO_GIT) from None
        except subprocess.CalledProcessError as error:
            raise GitError(f"git {args[0]}: {os.fsdecode(error.stderr).strip().partition(chr(10))[0]}") from None

    @cached_property
    def paths(self) -> list[str]:
        """What is not ignored, of any kind."""
        return sorted(self._names_on_disk)

    @cached_property
    def _names_on_disk(self) -> dict[str, str]:
        """Each path as the system spells it. The two differ for a name that is not UTF-8, which no prompt can hold."""
        names = self._listing.names
        return {name if name.isascii() else os.fsencode(name).decode(errors="replace"): name for name in names}

    @property
    def cut_short(self) -> bool:
        return self._listing.cut_short

    @cached_property
    def _listing(self) -> _Listing:
        if (self.root / ".git").exists():
            listed = self.git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
            return _Listing(list(filter(None, os.fsdecode(listed).split("\0"))), cut_short=False)
        is_project = self.root != Path.home() and any((self.root / name).exists() for name in (".gitignore", ".github"))
        most = MOST_ENTRIES_IN_A_PROJECT if is_project else MOST_ENTRIES_ELSEWHERE
        names = list(islice(walk(self.root, hidden_folders=is_project), most + 1))
        return _Listing(names[:most], cut_short=len(names) > most)

    @cached_property
    def links(self) -> list[str]:
        # Git lists no folder but a submodule, or another checkout inside this one.
        is_link = os.path.lexists if (self.root / ".git").exists() else os.path.islink
        return [path.rstrip("/") for path in self.paths if path not in self.sizes and is_link(self._on_disk(path))]

    @cached_property
    def left_out(self) -> set[str]:
        is_worktree = (self.root / ".git").is_file()  # its settings are kept elsewhere
        if not (is_worktree or (self.root / ".git/info/sparse-checkout").exists()):
            return set()
        tagged = self.git("ls-files", "-z", "-t").decode(errors="replace").split("\0")
        skipped = (entry.removeprefix("S ") for entry in tagged if entry.startswith("S "))
        return {path for path in skipped if not os.path.lexists(f"{self.root}/{path}")}

    @cached_property
    def sizes(self) -> dict[str, int]:
        """Regular files that git does not ignore."""
        root = str(self.root)  # a Path for each file would cost more than the look

        @cache
        def behind_a_link(folder: str) -> bool:
            # Git still lists a tracked file after a link has taken its folder's place.
            if not folder:
                return False
            return os.path.islink(f"{root}/{folder}") or behind_a_link(folder.rpartition("/")[0])  # noqa: PTH114

        sizes = {}
        for path in self.paths:
            name = self._names_on_disk[path]
            try:
                status = os.lstat(f"{root}/{name}")
            except OSError:
                continue
            if stat.S_ISREG(status.st_mode) and not behind_a_link(name.rpartition("/")[0]):
                sizes[path] = status.st_size
        return sizes

    async def read(self, path: str) -> bytes:
        try:
            return Path(self._on_disk(path)).read_bytes()
        except OSError as error:
            raise Unreadable(f"{path}: {error.strerror}.") from None

    async def read_many(self, paths: Sequence[str]) -> dict[str, bytes]:
        return await reading.read_many(paths, self._content)

    async def files_matching(self, patterns: Sequence[str]) -> list[list[str] | None]:
        return await files_matching(patterns, self.sizes, self._content)

    def _on_disk(self, path: str) -> str:
        name = path if path.isascii() else self._names_on_disk.get(path, path)
        return f"{self.root}/{name}"

    def _content(self, path: str) -> bytes | None:
        if path not in self.sizes or self.sizes[path] > LARGEST_FILE:
            return None
        try:
            return _read_file(self._on_disk(path), self.sizes[path])
        except OSError:
            return None


def _read_file(path: str, likely_size: int) -> bytes:
    """Reads a file in three system calls if it still has that size. `open` takes seven, and a search reads them all."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        data = os.read(descriptor, likely_size + 1)
        if len(data) == likely_size:
            return data
    finally:
        os.close(descriptor)
    return Path(path).read_bytes()
