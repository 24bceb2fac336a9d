"""Which paths a config's patterns match. Letter case never matters, so everything here works on lower-case paths."""

import re
import unicodedata
from functools import lru_cache

from pathspec import PathSpec, Pattern

SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".txt")

# Below these, `paths` passes over a README or an index.
_INDEXED = ("rfc", "rfcs", "rfd", "rfds", "adr", "adrs", "decisions", "plans", "proposals", "design", "keps", "peps")
_TEMPLATE = re.compile(r"(?:[0-9]++[-_ ]?)?(?:(?:rfc|adr)-)?(?:[0-9]++[-_ ]?)?template")
_EXTENSION = "|".join(suffix[1:] for suffix in (*SUFFIXES, ".asciidoc", ".html", ".org", ".tex"))
_ENDING_ALONE = re.compile(rf"(^!?|/)((?:\.\w+)*\.(?:{_EXTENSION}))$", re.IGNORECASE)


def star_extensions(globs: list[str]) -> list[str]:
    """Reads `.md` as `*.md`, as other tools do. To git it is a file with just that name."""
    for glob in globs:
        if re.fullmatch(_EXTENSION, glob, re.IGNORECASE):
            raise ValueError(f"`{glob}` could be an extension or a folder. Write `*.{glob}` or `{glob}/`")
    return [_ENDING_ALONE.sub(r"\1*\2", glob) for glob in globs]


def matches(globs: tuple[str, ...], path: str) -> bool:
    return bool(globs) and compiled(globs).match_file(unicodedata.normalize("NFC", path))


def is_configured_plan(globs: tuple[str, ...], path: str) -> bool:
    """Whether `paths` makes this a plan. Images, templates and indexes count only if a pattern names them."""
    endings = _spelled_endings(globs)
    if not path.endswith(SUFFIXES + endings) or not matches(globs, path):
        return False
    return not _is_boilerplate(path) or path.rpartition("/")[2] in endings


@lru_cache(maxsize=1024)
def compiled(globs: tuple[str, ...]) -> PathSpec[Pattern]:
    return PathSpec.from_lines("gitignore", [reading for glob in globs for reading in _readings(glob)])


def _readings(glob: str) -> list[str]:
    """Brackets are a choice of characters to git, but in `app/[id]/` they are part of the folder's name."""
    glob = unicodedata.normalize("NFC", glob.lower())  # some systems save an accent apart from its letter
    glob = re.sub(r"(?<!\\)\[([\[\]])\]", r"\\\1", glob)  # `[[]` is how a shell's patterns spell one bracket
    literal = re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", glob)
    return [literal] if literal == glob or "[[" in glob else [glob, literal]


@lru_cache(maxsize=1024)
def _spelled_endings(globs: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(ending for glob in globs if (ending := re.split(r"[/*?\]]", glob.lower())[-1]))


def _plan_folders(folders: list[str]) -> list[int]:
    """The positions of plan folders: at the root, or anywhere below a doc or docs folder."""
    docs = next((index for index, folder in enumerate(folders) if folder in ("doc", "docs")), len(folders))
    return [index for index, folder in enumerate(folders) if folder in _INDEXED and (index == 0 or index > docs)]


def _is_boilerplate(path: str) -> bool:
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0]
    if stem in ("readme", "index"):
        return len(folders) - 1 in _plan_folders(folders)
    return _TEMPLATE.fullmatch(stem) is not None
