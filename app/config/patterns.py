"""Reads path and branch patterns. Another tool's syntax is translated if it has one meaning, and otherwise refused."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice

from app.config import lists
from app.config.errors import shown
from app.config.paths import SUFFIXES, compiled, star_extensions

MOST_PATTERNS = 100
LONGEST_PATTERN = 255

_BRACES = re.compile(r"(?<!\\)\{([^{}]*,[^{}]*)\}")
_OWNERS = re.compile(r"(?:\s+(?:@[\w/-]+|[\w.+-]+@[\w-]+\.[\w.]+))+$")
_WHOLE_PATTERN = re.compile(r"(?:\*\*|/|\*\.\w+|^\.\w+)$")
_DOT_FILES = re.compile(r"(?:\*\*/)?\.\*(?:/|/\*\*)?")
_NOT_A_REGEX = "looks like a regular expression. Write a pattern with `*`, such as"
_PATH_MISTAKES = {
    r"^/?\^|\$/?$|\\\.|\.\+|[\])][+?]|\]\{|\(.*\||\(\?": f"{_NOT_A_REGEX} `docs/rfcs/**`",
    r"(?:^|[-_/])\.\*|\.\*\w": f"{_NOT_A_REGEX} `docs/rfcs/**`",
    r"[@+*?]\(.*\)|^\(.*\)$|/!|\{.*\.\..*\}": "is shell syntax that is not supported. Write one pattern for each case",
    r"\\[\w*]": "holds `\\`. Write `/` between folders",
    r"\$\{|^\$|\{\{": "holds a variable, and nothing fills it in",
    r"^~/|:|//|(?:^|/)\.{1,3}(?:/|$)": "is not a path from the repository's root, such as `docs/rfcs/**`",
    r"""^[-+#!\s"']|["']$|\s#\s|^\[.*,.*\]$|(?<!\\)\[[^\]]*$|\{[^}]*$""": "is not a valid pattern",
}
_BRANCH_PREFIX = re.compile(r"^(?:refs/heads/|heads/|(?:(?:refs/)?remotes/)?origin/)+")
_EXACT_REGEX = re.compile(r"/?\^([\w/-]+)\$/?")
_BRANCH_MISTAKES = {
    r"^[$~]|^HEAD$|\$\{|\{\{": "is a variable, and nothing fills it in. Write the branch's name",
    r"[\^$\\(|]|^/|[.\]]\+|(?<![\d*?\]])\.\*": f"{_NOT_A_REGEX} `release/*`",
    r"""^$|^[-!#]|^refs/|^\[.*(?:,|[a-z]{3})|[~:{}"']|\.\.|//|\[[^\]]*$""": "cannot be a branch's name",
}


def read_globs(value: object) -> list[str]:
    """As gitignore patterns."""
    typed = [_OWNERS.sub("", _short(entry)) for entry in lists.entries(value)]
    alone = isinstance(value, str) and len(typed) == 1
    globs = _expanded([word for entry in typed for word in _split_at_spaces(entry, alone=alone)])
    if isinstance(value, str) and value.lower() in ("true", "false", "yes", "no", "all"):
        raise ValueError(f"it takes patterns, such as `docs/rfcs/**`, and not {shown(value)}")
    if globs and all(glob.startswith("!") for glob in globs):
        raise ValueError(
            f"{shown(globs[0])} matches nothing: a `!` pattern only takes files out of the patterns before it. "
            "Put one of those first"
        )
    return [_glob(glob) for glob in globs]


def read_plan_globs(value: object) -> list[str]:
    globs = read_globs(value)
    if ".*" in globs:
        raise ValueError(f"`.*` {_NOT_A_REGEX} `**`")
    return globs


def read_hidden_globs(value: object) -> list[str]:
    """As in git, `secrets/*` takes the folders in `secrets` too."""
    return [f"{glob}*" if glob.endswith("/*") and glob[0] != "!" else glob for glob in read_globs(value)]


def read_layout_folders(value: object) -> list[str]:
    folders = [glob.strip("/") for glob in _read_inclusions(value)]
    for folder in folders:
        if folder.endswith("**"):
            raise ValueError(
                f"{shown(folder)} does not say which folder is one plan. "
                "Write `changes/*` if each folder in `changes` is one"
            )
        if folder.lower().endswith(SUFFIXES):
            raise ValueError(f"{shown(folder)} names files. Give their folder here, and their names in `files`")
    return folders


def read_layout_files(value: object) -> list[str]:
    return [glob.removeprefix("/") for glob in _read_file_patterns(value)]


def read_layout_context(value: object) -> list[str]:
    """A pattern starts at the root or, after `./`, in the plan's own folder."""
    own = {entry[1:] for entry in _expanded(lists.words(value)) if entry.startswith("./")}
    globs = _read_file_patterns(value)
    return [f".{glob}" if glob in own or glob.removesuffix("**") in own else glob.removeprefix("/") for glob in globs]


def _read_file_patterns(value: object) -> list[str]:
    return [f"{glob}**" if glob.endswith("/") else glob for glob in star_extensions(_read_inclusions(value))]


def _read_inclusions(value: object) -> list[str]:
    globs = read_plan_globs(value)
    if any(glob.startswith("!") for glob in globs):
        raise ValueError("a layout takes no `!` pattern. Leave files out with `exclude`")
    return [re.sub(r"\\(.)", r"\1", glob) for glob in globs]


def read_branches(value: object) -> list[str]:
    return [_branch(typed) for typed in _expanded([_short(word) for word in lists.words(value)])]


def covers(branches: tuple[str, ...], name: str) -> bool:
    """The last pattern that matches decides. If there are only `!` patterns, all other branches are covered."""
    name = _BRANCH_PREFIX.sub("", name).lower()
    for pattern in reversed(branches):
        if fnmatchcase(name, pattern.removeprefix("!").lower()):
            return not pattern.startswith("!")
    return all(pattern.startswith("!") for pattern in branches)


def _short(typed: str) -> str:
    if len(typed) > LONGEST_PATTERN:
        raise ValueError(f"{shown(typed)} is over {LONGEST_PATTERN} characters long")
    return typed


def _split_at_spaces(entry: str, *, alone: bool) -> list[str]:
    """Splits an entry at the spaces between patterns. One that is `alone`, with no list around it, is ambiguous."""
    words = [lists.unquoted(word) for word in re.split(r"(?<![\\,])\s+", entry)]
    each_is_whole = all(_WHOLE_PATTERN.search(word) or word.lower().endswith(SUFFIXES) for word in words[:-1])
    each_is_a_file = all(re.search(r"\w\.[a-z]+$", word) for word in words)
    each_is_a_folder = all(word.endswith(("/*", "/**", "/")) for word in words)
    if all(words) and (each_is_whole or each_is_a_file or each_is_a_folder):
        return words
    share_a_folder = len({word.partition("/")[0] for word in words}) == 1
    if alone or share_a_folder:
        raise ValueError(
            f"{shown(entry)} could be one pattern or several. Write a list, with one pattern in each entry"
        )
    return [entry]


def _expanded(patterns: list[str]) -> list[str]:
    every = (alternative for pattern in patterns for alternative in _alternatives(pattern))
    found = list(islice(every, MOST_PATTERNS + 1))
    if len(found) > MOST_PATTERNS:
        raise ValueError(f"it has more than {MOST_PATTERNS} patterns")
    return found


def _alternatives(pattern: str) -> Iterator[str]:
    """`*.{md,rst}` stands for `*.md` and `*.rst`."""
    braces = _BRACES.search(pattern)
    if braces is None or re.fullmatch(r"\d,\d?", braces[1]):  # the latter counts repeats in a regular expression
        yield pattern
        return
    for option in braces[1].split(","):
        yield from _alternatives(pattern[: braces.start()] + option.strip() + pattern[braces.end() :])


def _sign(typed: str) -> tuple[str, str]:
    return ("!", typed[1:]) if typed.startswith("!") else ("", typed)


def _refuse_mistakes(mistakes: dict[str, str], pattern: str, typed: str) -> None:
    for mistake, problem in mistakes.items():
        if re.search(mistake, pattern):
            raise ValueError(f"{shown(typed)} {problem}")


def _glob(typed: str) -> str:
    sign, glob = _sign(typed)
    glob = "**" if glob in (".", "./") else re.sub(r"^\./", "/", glob)
    if not _DOT_FILES.fullmatch(glob):
        _refuse_mistakes(_PATH_MISTAKES, glob, typed)
    glob = re.sub(r"(?<![^/])\*\*(?=[^/*])", "**/*", glob)  # in GitHub Actions, `docs/**.md` reaches into folders
    names = glob.split("/")
    if names.count("**") > 2 or any(name.count("*") > 3 for name in names) or glob.count("*") > 7:
        raise ValueError(
            f"{shown(typed)} has too many wildcards: 3 `*` in a name, 2 `**` and 7 stars in all are allowed"
        )
    if not _compiles(glob):
        raise ValueError(f"{shown(typed)} is not a valid pattern")
    return sign + glob


def _compiles(glob: str) -> bool:
    try:
        return any(pattern.include for pattern in compiled((glob,)).patterns)
    except (ValueError, re.error):
        return False


def _branch(typed: str) -> str:
    sign, name = _sign("*" if typed == "~ALL" else typed)
    if exact := _EXACT_REGEX.fullmatch(name):
        name = exact[1]
    name = _BRANCH_PREFIX.sub("", name)
    _refuse_mistakes(_BRANCH_MISTAKES, name, typed)
    return sign + name + ("*" if name.endswith("/") else "")
