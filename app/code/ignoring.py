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
    folder: str  # of its .gitignore
    regex: re.Pattern[str]
    folders_only: bool
    ignores: bool


def walk(root: Path, hidden_folders: bool) -> Iterator[str]:
    """The files and folders that no .gitignore leaves out."""
    inherited: dict[str, list[IgnoreRule]] = {}
    for folder, subfolders, names in os.walk(root):
        prefix = "" if folder == str(root) else f"{Path(folder).relative_to(root).as_posix()}/"
        rules = inherited.pop(prefix, [])
        if ".gitignore" in names:
            rules = [*rules, *_read_rules(Path(folder, ".gitignore"), prefix)]
        yield from (prefix + name for name in sorted(names) if not _ignored(prefix + name, rules, is_folder=False))
        entered = (name for name in subfolders if name not in NEVER_ENTERED and (hidden_folders or name[0] != "."))
        subfolders[:] = sorted(name for name in entered if not _ignored(prefix + name, rules, is_folder=True))
        for name in subfolders:
            inherited[f"{prefix}{name}/"] = rules
            yield prefix + name


def _read_rules(file: Path, folder: str) -> Iterator[IgnoreRule]:
    try:
        lines = file.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines()
    except OSError:
        lines = ["*"]  # nothing there is known to be safe to send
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
                yield IgnoreRule(folder, regex, written.endswith("/"), not line.startswith("!"))


def _ignored(path: str, rules: list[IgnoreRule], is_folder: bool) -> bool:
    """The last rule that matches decides."""
    for rule in reversed(rules):
        if (is_folder or not rule.folders_only) and rule.regex.match(path.removeprefix(rule.folder) + END):
            return rule.ignores
    return False
