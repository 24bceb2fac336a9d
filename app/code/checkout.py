"""The files of a working folder: a git checkout, or a plain folder such as an unpacked zip."""

import os
import stat
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from app.code import reading
from app.code.git import NO_GIT, GitError
from app.code.matching import files_matching
from app.code.tree import LARGEST_FILE
from app.plans import Unreadable

MOST_ENTRIES_IN_A_PROJECT = 300_000
MOST_ENTRIES_ELSEWHERE = 5_000  # the folder may be someone's home
NEVER_ENTERED = (".git", ".hg", ".svn", ".venv", "node_modules")

IgnoreRules = tuple[tuple[str, GitIgnoreSpec], ...]  # each .gitignore with its folder, the nearest first


@dataclass(frozen=True)
class Checkout:
    root: Path

    def git(self, *args: str) -> bytes:
        # A checkout's own config could otherwise name a program to run.
        command = ["git", "-c", "core.fsmonitor=false", "-C", str(self.root), *args]
        try:
            return subprocess.run(command, capture_output=True, check=True).stdout
        except FileNotFoundError:
            raise GitError(NO_GIT) from None
        except subprocess.CalledProcessError as error:
            raise GitError(f"git {args[0]}: {os.fsdecode(error.stderr).strip().partition(chr(10))[0]}") from None

    def _paths(self) -> list[str]:
        if (self.root / ".git").exists():
            listed = self.git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
            return sorted(filter(None, os.fsdecode(listed).split("\0")))
        is_project = self.root != Path.home() and any((self.root / name).exists() for name in (".gitignore", ".github"))
        most = MOST_ENTRIES_IN_A_PROJECT if is_project else MOST_ENTRIES_ELSEWHERE
        return sorted(islice(_walk(self.root, hidden_folders=is_project), most))

    @cached_property
    def sizes(self) -> dict[str, int]:
        """Regular files that git does not ignore."""

        @cache
        def behind_a_link(folder: str) -> bool:
            # Git still lists a tracked file after a link has taken its folder's place.
            return bool(folder) and ((self.root / folder).is_symlink() or behind_a_link(folder.rpartition("/")[0]))

        sizes = {}
        for path in self._paths():
            with suppress(OSError):
                status = os.lstat(f"{self.root}/{path}")
                if stat.S_ISREG(status.st_mode) and not behind_a_link(path.rpartition("/")[0]):
                    sizes[path] = status.st_size
        return sizes

    async def read(self, path: str) -> bytes:
        try:
            return (self.root / path).read_bytes()
        except OSError as error:
            raise Unreadable(f"{path}: {error.strerror}.") from None

    async def read_many(self, paths: Sequence[str]) -> dict[str, bytes]:
        return await reading.read_many(paths, self._content)

    async def files_matching(self, patterns: Sequence[str]) -> list[list[str] | None]:
        return await files_matching(patterns, self.sizes, self._content)

    def _content(self, path: str) -> bytes | None:
        if path not in self.sizes or self.sizes[path] > LARGEST_FILE:
            return None
        try:
            with open(f"{self.root}/{path}", "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs more than the read)
                return file.readall()
        except OSError:
            return None


def _walk(root: Path, hidden_folders: bool) -> Iterator[str]:
    """The files and folders that no .gitignore leaves out."""
    inherited: dict[str, IgnoreRules] = {}
    for folder, subfolders, names in os.walk(root):
        prefix = "" if folder == str(root) else f"{Path(folder).relative_to(root).as_posix()}/"
        rules = inherited.pop(prefix, ())
        if ".gitignore" in names:
            rules = ((prefix, _read_rules(Path(folder, ".gitignore"))), *rules)
        yield from (prefix + name for name in sorted(names) if not _ignored(prefix + name, rules))
        entered = (name for name in subfolders if name not in NEVER_ENTERED and (hidden_folders or name[0] != "."))
        subfolders[:] = sorted(name for name in entered if not _ignored(f"{prefix}{name}/", rules))
        for name in subfolders:
            inherited[f"{prefix}{name}/"] = rules
            yield prefix + name


def _read_rules(file: Path) -> GitIgnoreSpec:
    try:
        lines = file.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines()
    except OSError:
        lines = ["*"]  # nothing there is known to be safe to send
    patterns: list[Any] = []
    for line in lines:
        with suppress(ValueError):  # git passes over a malformed line too
            patterns += GitIgnoreSpec.from_lines([line], backend="simple").patterns
    return GitIgnoreSpec(patterns, backend="simple")


def _ignored(path: str, rules: IgnoreRules) -> bool:
    for folder, spec in rules:
        verdict = spec.check_file(path.removeprefix(folder)).include
        if verdict is not None:
            return verdict
    return False
