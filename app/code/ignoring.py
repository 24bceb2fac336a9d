"""Lists a plain folder as git would, for someone who may not have git."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

NEVER_ENTERED = (".git", ".hg", ".svn", ".venv", "node_modules")
# A pathspec pattern also matches all that lies below a match. Git judges each entry alone, so both get this ending.
END = "/\0"


class IgnoreRule(NamedTuple):
    regex: re.Pattern[str]
    folders_only: bool
    ignores: bool


class IgnoreFile(NamedTuple):
    folder: str
    rules: list[IgnoreRule]
    names: re.Pattern[str]  # what the last part of any rule matches, so that most entries are spared the rules


def walk(root: Path, hidden_folders: bool, toward: str = "") -> Iterator[str]:
    """The files and folders that no .gitignore leaves out. `toward`, such as `a/b/`, skips the folders beside it."""
    inherited: dict[str, tuple[str, list[IgnoreFile]]] = {}
    for folder, subfolders, names in os.walk(root):
        prefix, files = inherited.pop(folder, ("", []))
        if ".gitignore" in names:
            files = [*files, _read_ignore_file(Path(folder, ".gitignore"), prefix)]
        yield from (prefix + name for name in sorted(names) if not _ignored(prefix, name, files, is_folder=False))
        entered = (name for name in subfolders if name not in NEVER_ENTERED and (hidden_folders or name[0] != "."))
        on_the_way = (name for name in entered if prefix.startswith(toward) or toward.startswith(f"{prefix}{name}/"))
        subfolders[:] = sorted(name for name in on_the_way if not _ignored(prefix, name, files, is_folder=True))
        for name in subfolders:
            inherited[os.path.join(folder, name)] = (f"{prefix}{name}/", files)  # noqa: PTH118 (as os.walk spells it)
            yield prefix + name


def _read_ignore_file(file: Path, folder: str) -> IgnoreFile:
    try:
        lines = file.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines()
    except OSError:
        lines = ["*"]  # nothing there is known to be safe to send
    rules = []
    names = []
    for line in lines:
        written = re.sub(r"(?<!\\) +$", "", line).removeprefix("!")
        glob = written.removesuffix("/")
        if not glob or line.startswith("#"):
            continue
        anchored = f"/{glob.removeprefix('/')}" if "/" in glob else f"**/{glob}"
        if anchored.endswith("/**"):
            anchored += "/*"
        with suppress(ValueError, re.error):  # git passes over a malformed line too
            if regex := GitIgnoreBasicPattern(anchored + END).regex:
                name, _ = GitIgnoreBasicPattern.pattern_to_regex(f"/{anchored.rpartition('/')[2]}{END}")
                names.append(f"(?:{name or ''})")
                rules.append(IgnoreRule(regex, written.endswith("/"), not line.startswith("!")))
    return IgnoreFile(folder, rules, re.compile("|".join(names)))


def _ignored(prefix: str, name: str, files: list[IgnoreFile], is_folder: bool) -> bool:
    """The last rule that matches decides."""
    for file in reversed(files):
        if not file.names.match(name + END):
            continue
        relative = prefix.removeprefix(file.folder) + name + END
        for rule in reversed(file.rules):
            if (is_folder or not rule.folders_only) and rule.regex.match(relative):
                return rule.ignores
    return False
