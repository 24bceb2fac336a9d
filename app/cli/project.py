"""The folder that a command works in: its files, its config, and the plans named on the command line."""

import os
import stat
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from app.cli.terminal import BadInput
from app.config import CONFIG_PATH, ROLES_FOLDER
from app.deliberation.setup import Setup, parse_setup
from app.plans import Document, Unreadable

MOST_FILES_OUTSIDE_GIT = 5_000
STANDARD_INPUT = "-"


@dataclass(frozen=True)
class Project:
    root: Path

    @classmethod
    def around(cls, file: Path | None = None) -> "Project":
        """The checkout that holds the file. Failing that the current folder, or the file's own if it is elsewhere."""
        here = Path.cwd()
        start = file.absolute().parent.resolve() if file else here
        checkout = next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), None)
        return cls(checkout or (here if start.is_relative_to(here) else start))

    def git(self, *args: str) -> bytes:
        """Raises BadInput with git's own words."""
        # A checkout's own config could otherwise name a program to run.
        command = ["git", "-c", "core.fsmonitor=false", "-C", str(self.root), *args]
        try:
            return subprocess.run(command, capture_output=True, check=True).stdout
        except FileNotFoundError:
            raise BadInput("git is not on PATH.") from None
        except subprocess.CalledProcessError as error:
            raise BadInput(f"git {args[0]}: {os.fsdecode(error.stderr).strip().partition(chr(10))[0]}") from None

    def _paths(self) -> list[str]:
        if (self.root / ".git").exists():
            listed = self.git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
            return sorted(filter(None, os.fsdecode(listed).split("\0")))
        found: list[str] = []
        for folder, subfolders, names in islice(os.walk(self.root), MOST_FILES_OUTSIDE_GIT):
            subfolders[:] = sorted(name for name in subfolders if name[0] != "." and name != "node_modules")
            found += [Path(folder, name).relative_to(self.root).as_posix() for name in sorted(names)]
            if len(found) > MOST_FILES_OUTSIDE_GIT:
                break
        return found

    @cached_property
    def sizes(self) -> dict[str, int]:
        """Regular files that git does not ignore."""
        sizes = {}
        for path in self._paths():
            try:
                status = os.lstat(f"{self.root}/{path}")
            except OSError:
                continue
            if stat.S_ISREG(status.st_mode):
                sizes[path] = status.st_size
        return sizes

    async def read(self, path: str) -> bytes:
        try:
            return (self.root / path).read_bytes()
        except OSError as error:
            raise Unreadable(f"{path}: {error.strerror}.") from None

    @cached_property
    def setup(self) -> Setup:
        names = [CONFIG_PATH, CONFIG_PATH.replace(".yml", ".yaml")]
        config = next((path.read_bytes() for name in names if (path := self.root / name).is_file()), b"")
        roles = {file.name: file.read_bytes() for file in sorted((self.root / ROLES_FOLDER).glob("*.md"))}
        return parse_setup(config, roles)

    def document(self, name: str, max_kib: int) -> Document:
        """A file as named on the command line; `-` is standard input."""
        limit = max_kib * 1024
        if name == STANDARD_INPUT:
            return Document.read("stdin.md", sys.stdin.buffer.read(limit + 1), self.setup.privacy, limit)
        file = Path(name)
        try:
            with file.open("rb") as stream:
                data = stream.read(limit + 1)
        except OSError as error:
            raise BadInput(f"{name}: {error.strerror}.") from None
        path = os.path.relpath(file.absolute().parent.resolve() / file.name, self.root)
        return Document.read(os.fsencode(path).decode(errors="replace"), data, self.setup.privacy, limit)
