"""Which paths are plans. Letter case never matters, so everything here works on lower-case paths."""

import re
from functools import lru_cache

from pathspec import PathSpec, Pattern

from app.config.errors import shown

SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".txt")
FOLDERS = ("rfc", "rfcs", "rfd", "rfds", "adr", "adrs", "decisions", "plans", "proposals", "design", "keps", "peps")

_NUMBERED_TEXT = re.compile(r"text/[0-9]{4}-[^/]*\.md")
_TEMPLATE = re.compile(r"(?:[0-9]++[-_ ]?)?(?:(?:rfc|adr)-)?(?:[0-9]++[-_ ]?)?template")


def check_glob(typed: str) -> str:
    """Refuse a pattern that would silently match nothing, or that could take long to match."""
    glob = typed[1:] if typed.startswith("./") else typed
    if re.search(r"\{[^{}]*,|\\\w|^#", glob):
        raise ValueError(f"{shown(typed)}: write one pattern for each alternative, with `/` between folders")
    names = glob.split("/")
    if names.count("**") > 2 or any(name.count("*") > 3 for name in names) or glob.count("*") > 7:
        raise ValueError(
            f"{shown(typed)} has too many wildcards: 3 `*` in a name, 2 `**` and 7 stars in all are allowed"
        )
    try:
        _compiled((glob,))
    except (ValueError, re.error):
        raise ValueError(f"{shown(typed)} is not a valid pattern") from None
    return glob


def matches(globs: tuple[str, ...], path: str) -> bool:
    return bool(globs) and _compiled(globs).match_file(path)


def is_default_plan(path: str) -> bool:
    if not path.endswith(SUFFIXES):
        return False
    *folders, name = path.split("/")
    named = name == "plan.md" or name.endswith(".plan.md") or _NUMBERED_TEXT.fullmatch(path) is not None
    return (named or bool(_plan_folders(folders))) and not _is_boilerplate(path)


def is_configured_plan(globs: tuple[str, ...], path: str) -> bool:
    """A pattern for a whole folder takes its documents. Images, templates and indexes count only if it names them."""
    endings = _spelled_endings(globs)
    if not path.endswith(SUFFIXES + endings) or not matches(globs, path):
        return False
    return not _is_boilerplate(path) or path.rpartition("/")[2] in endings


@lru_cache(maxsize=1024)
def _compiled(globs: tuple[str, ...]) -> PathSpec[Pattern]:
    return PathSpec.from_lines("gitignore", [glob.lower() for glob in globs])


@lru_cache(maxsize=1024)
def _spelled_endings(globs: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(ending for glob in globs if (ending := re.split(r"[/*?\]]", glob.lower())[-1]))


def _plan_folders(folders: list[str]) -> list[int]:
    """The positions of plan folders: at the root, or anywhere below a doc or docs folder."""
    docs = next((index for index, folder in enumerate(folders) if folder in ("doc", "docs")), len(folders))
    return [index for index, folder in enumerate(folders) if folder in FOLDERS and (index == 0 or index > docs)]


def _is_boilerplate(path: str) -> bool:
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0]
    if stem in ("readme", "index"):
        return len(folders) - 1 in _plan_folders(folders)
    return _TEMPLATE.fullmatch(stem) is not None
