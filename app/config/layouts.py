"""A layout says which files make one plan, and which other files bind it."""

import fnmatch
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from pydantic import Field, model_validator

from app.config.fields import Folder, LayoutContext, LayoutFiles, LayoutFolders, Section, Text
from app.config.path_index import PathIndex
from app.config.paths import SUFFIXES

NAME = "{name}"
# What a wildcard takes besides documents. Agents also write contracts as typed stubs. Pictures are left out.
CONTRACT_SUFFIXES = (
    ".yaml",
    ".yml",
    ".json",
    ".proto",
    ".graphql",
    ".gql",
    ".sql",
    ".avsc",
    ".xsd",
    ".tsp",
    ".ts",
    ".py",
)

_WILDCARD = re.compile(r"(\*\*/|\*\*|\*|\?|\[[^\]/]+\]|\{name\})")
_AS_REGEX = {"**/": "(?:[^/]+/)*?", "**": ".+", "*": "[^/]*", "?": "[^/]", NAME: "(?P<name>[^/]+?)"}


@dataclass(frozen=True)
class PlanFiles:
    """One plan in a tree."""

    path: str  # its name: its folder, or else its main file
    files: tuple[str, ...]  # the main one first
    context: tuple[str, ...] = ()  # files that bind it without being part of it
    layout: str = ""


class Layout(Section):
    """A kind of plan that is kept as several files."""

    name: Text = Field(default="custom", description="What to call this kind of plan.")
    folders: LayoutFolders = Field(min_length=1, description="Each folder that matches is one plan.")
    files: LayoutFiles = Field(
        default=("README.md", "index.md", "plan.md", "design.md", "proposal.md", "**/*.md"),
        min_length=1,
        description="The plan's files in that folder, the main one first.",
    )
    context: LayoutContext = Field(default=(), description="Files that bind each plan without being part of it.")
    amends: Folder | None = Field(
        default=None, description="A folder whose files a plan changes, through its own folder of the same name."
    )

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if any(NAME in pattern for pattern in (*self.folders, *self.context)):
            raise ValueError(f"`{NAME}` belongs in `files` only. Write `*` for any folder")
        if {pattern.count(NAME) for pattern in self.files} not in ({0}, {1}):
            raise ValueError(f"`{NAME}` must be once in each of `files`, or in none")
        return self

    @property
    def shares_folder(self) -> bool:
        """Whether plans lie side by side in one folder, told apart by the `{name}` in their files' names."""
        return NAME in self.files[0]

    def homes(self, path: str) -> list["Home"]:
        """The folders of this layout that `path` lies in."""
        lowered = path.lower()
        possible = [pattern for pattern in self.folders if _longest_word(pattern) in lowered]
        found = ((pattern, _folder_regex(pattern).match(path)) for pattern in possible)
        return [Home(self, pattern, match["folder"], match["project"]) for pattern, match in found if match]


class LooseLayout(Layout):
    """A layout whose folders have names too general to go by. Only the files in one can show that it is a plan."""

    signs: tuple[tuple[str, ...], ...]  # a folder must have all the files of one of these
    joins_only: bool = False  # and one that is a plan anyway


@dataclass(frozen=True)
class Home:
    """A folder that a layout matches."""

    layout: Layout
    pattern: str
    folder: str
    project: str  # what a leading `**/` stood for, such as a package of a monorepo; "" or ending in "/"

    def place(self, path: str) -> tuple[int, str] | None:
        """Which of the layout's `files` takes this path, by position, and the `{name}` in it."""
        relative = path[len(self.folder) + 1 :]
        for position, pattern in enumerate(self.layout.files):
            match = _regex(pattern).fullmatch(relative)
            if match and _may_take(pattern, relative):
                return position, match.groupdict().get("name", "").lower()
        return None

    def named_files(self) -> list[str]:
        """The paths that the layout spells out, whether or not they exist."""
        return [f"{self.folder}/{name}" for name in self.layout.files if not _WILDCARD.search(name)]

    @property
    def is_loose(self) -> bool:
        return isinstance(self.layout, LooseLayout)

    def has(self, pattern: str, index: PathIndex) -> bool:
        return any(path.startswith(self.folder) for path in _matching(f"{self.folder}/", pattern, index))

    def in_order(self, files: Iterable[str]) -> tuple[str, ...]:
        last = (len(self.layout.files), "")
        return tuple(sorted(files, key=lambda path: (self.place(path) or last, path)))

    def context(self, files: tuple[str, ...], index: PathIndex) -> tuple[str, ...]:
        found = self._amended(files, index)
        for pattern in self.layout.context:
            base = f"{self.folder}/" if pattern.startswith("./") else self.project
            found += _matching(base, pattern.removeprefix("./"), index)
        return tuple(path for path in dict.fromkeys(found) if path not in files)

    def _amended(self, files: tuple[str, ...], index: PathIndex) -> list[str]:
        amends = self.layout.amends
        if amends is None:
            return []
        own = f"{self.folder}/{amends.rpartition('/')[2]}/"
        originals = (f"{self.project}{amends}/{path.removeprefix(own)}" for path in files if path.startswith(own))
        return [path for path in originals if path in index]


def _may_take(pattern: str, path: str) -> bool:
    """A wildcard takes only text, and no dot file, such as an agent's log or macOS's `._plan.md`."""
    if pattern.rpartition("/")[2].startswith("*") and path.rpartition("/")[2].startswith("."):
        return False
    return not pattern.endswith("*") or is_text(path)


def is_text(path: str) -> bool:
    return path.lower().endswith(SUFFIXES + CONTRACT_SUFFIXES)


def _matching(base: str, pattern: str, index: PathIndex) -> list[str]:
    nearby = index.starting_with(base + _WILDCARD.split(pattern)[0])
    return [path for path in nearby if _regex(pattern).fullmatch(path[len(base) :])]


def _translated(pattern: str) -> str:
    """As a regular expression. `pathspec` cannot tell which part of a path a wildcard took."""
    pieces = []
    for position, piece in enumerate(_WILDCARD.split(pattern)):
        is_wildcard = position % 2 == 1
        pieces.append((_AS_REGEX.get(piece) or _one_of(piece)) if is_wildcard else re.escape(piece))
    return "".join(pieces)


def _one_of(brackets: str) -> str:
    return "(?!/)" + fnmatch.translate(brackets).removesuffix(r"\Z").removesuffix(r"\z")


@lru_cache(maxsize=1024)
def _longest_word(pattern: str) -> str:
    """Text that every match holds. Most paths lack it, and that is quicker to see than a failed match."""
    return max(_WILDCARD.split(pattern.lower())[::2], key=len)


@lru_cache(maxsize=1024)
def _regex(pattern: str) -> re.Pattern[str]:
    return re.compile(_translated(pattern), re.IGNORECASE)


@lru_cache(maxsize=1024)
def _folder_regex(pattern: str) -> re.Pattern[str]:
    project = _AS_REGEX["**/"] if pattern.startswith("**/") else ""
    return re.compile(f"(?P<folder>(?P<project>{project}){_translated(pattern.removeprefix('**/'))})/", re.IGNORECASE)
