"""The folder that a command works in: its files, its config, and the plans named on the command line."""

import os
import sys
import tempfile
from functools import cached_property
from itertools import chain
from pathlib import Path

from app.code.checkout import Checkout
from app.code.git import GitError
from app.config.organisation import SHARED_REPOSITORY, SharedConfig
from app.config.places import CONFIG_PATHS
from app.deliberation.setup import Setup, parse_setup
from app.local.agent.one_vendor import ONE_VENDOR, without_ultra
from app.local.config_files import ConfigFiles
from app.local.organisation import find_copy
from app.local.terminal import BadInput
from app.plans import Document, max_file_bytes
from app.settings import Settings

STANDARD_INPUT = "-"
NAMELESS_PLAN = "stdin.md"  # the path that a plan on standard input goes by


def root_of(folder: Path) -> Path | None:
    """The checkout around a folder, or else the nearest folder with a config, or the outermost with a .gitignore."""
    upwards = [folder, *folder.parents]
    # A home folder often has a .gitignore, and is no project.
    home = Path.home().resolve()
    below_home = [each for each in upwards if not home.is_relative_to(each)]
    candidates = chain(
        (each for each in upwards if (each / ".git").exists()),
        (each for each in below_home if any((each / name).is_file() for name in CONFIG_PATHS)),
        (each for each in reversed(below_home) if (each / ".gitignore").is_file()),
    )
    return next(candidates, None)


def _is_folder(named: Path) -> bool:
    """For a path that someone typed, which may be too long for a name, or lie in a folder that is closed to them."""
    try:
        return named.is_dir()
    except OSError as error:
        raise BadInput(f"{named}: {error.strerror}.") from None


def _holds_agents_plans(folder: Path) -> bool:
    """Whether coding agents keep the plans of every project there, as in ~/.claude/plans or /tmp."""
    home = Path.home().resolve()
    claudes_folder = Path(os.environ.get("CLAUDE_CONFIG_DIR") or home / ".claude")
    in_a_dot_folder = home in folder.parents and folder.relative_to(home).parts[0].startswith(".")
    is_claudes = folder == (claudes_folder / "plans").resolve()
    is_temporary = folder == Path(tempfile.gettempdir()).resolve()
    return (in_a_dot_folder and folder.name == "plans") or is_claudes or is_temporary


class Project(Checkout):
    """The checkout that a terminal command works in."""

    @classmethod
    def around(cls, file: Path | None = None) -> "Project":
        """The project that holds the file or folder. Failing that the current folder, or its own if it is elsewhere.

        A plan that an agent saved outside the project is about the current one, whose code and config it needs.
        """
        here = Path.cwd()
        start = (file if _is_folder(file) else file.absolute().parent).resolve() if file else here
        if file and file.is_file() and _holds_agents_plans(start) and (current := root_of(here)):
            return cls(current)
        return cls(root_of(start) or (here if start.is_relative_to(here) else start))

    def git(self, *args: str) -> bytes:
        """Raises BadInput with git's own words."""
        try:
            return super().git(*args)
        except GitError as error:
            raise BadInput(str(error)) from None

    @cached_property
    def setup(self) -> Setup:
        files = ConfigFiles.of(self)
        if self.root.name == SHARED_REPOSITORY:
            setup = parse_setup(files.read_config(), files.read_roles(), SharedConfig)
        elif copy := find_copy(Settings.load().data_dir, self.root):
            setup = copy.setup_with(files)
        else:
            setup = parse_setup(files.read_config(), files.read_roles())
        return without_ultra(setup) if ONE_VENDOR.get() else setup

    def document(self, name: str, max_kib: int) -> Document:
        """A file as named on the command line; `-` is standard input."""
        limit = max_kib * 1024
        most = max_file_bytes(limit)
        if name == STANDARD_INPUT:
            return self.nameless_document(sys.stdin.buffer.read(most + 1), max_kib)
        return Document.read(self.path_of(Path(name)), self.read_named(name, most), self.setup.privacy, limit)

    def nameless_document(self, data: bytes, max_kib: int) -> Document:
        return Document.read(NAMELESS_PLAN, data, self.setup.privacy, max_kib * 1024)

    def read_named(self, name: str, most: int) -> bytes:
        """The file, or `most` bytes and one more if it is larger."""
        try:
            with Path(name).open("rb") as stream:
                return stream.read(most + 1)
        except OSError as error:
            raise BadInput(f"{name}: {error.strerror}.") from None

    def path_of(self, named: Path) -> str:
        """The project's name for a file or folder."""
        place = named.resolve() if _is_folder(named) else named.absolute().parent.resolve() / named.name
        return os.fsencode(os.path.relpath(place, self.root)).decode(errors="replace")
