"""Reads a CODEOWNERS file as GitHub does."""

import re
from dataclasses import dataclass
from functools import cached_property

from pathspec import PathSpec, Pattern

CODEOWNERS_PATHS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")  # the first that exists is the only one
MAX_CODEOWNERS_BYTES = 3_000_000  # GitHub loads no larger one

_WORD = re.compile(r"(?:\\.|[^\s\\])++")
_OWNER = re.compile(r"@[\w-]+(?:/[\w.-]+)?|[^@\s]+@[^@\s]+")


@dataclass(frozen=True)
class _OwnerRule:
    pattern: str
    owners: tuple[str, ...]

    @cached_property
    def _spec(self) -> PathSpec[Pattern]:
        try:
            return PathSpec.from_lines("gitignore", [re.sub(r"(?<!\\)([\[\]])", r"\\\1", self.pattern)])
        except ValueError:
            return PathSpec([])

    def covers(self, path: str) -> bool:
        """Patterns are git's, but letter case counts, brackets are plain, and `docs/*` takes nothing deeper."""
        spec = self._spec
        if not self.pattern.endswith("/*"):
            return spec.match_file(path)
        folder = self.pattern.removesuffix("*")
        if "**" not in folder:
            return path.count("/") == folder.lstrip("/").count("/") and spec.match_file(path)
        return spec.match_file(path) and (folder.endswith("**/") or not spec.match_file(path.rpartition("/")[0]))


class CodeOwners:
    def __init__(self, data: bytes) -> None:
        lines = data.decode("utf-8-sig", errors="replace").splitlines()
        self._rules = [rule for line in lines if (rule := _read_rule(line))]

    def of(self, path: str) -> tuple[str, ...]:
        """The logins, `org/team` names and e-mail addresses on the last line that matches, in lower case."""
        return next((rule.owners for rule in reversed(self._rules) if rule.covers(path)), ())


def _read_rule(line: str) -> _OwnerRule | None:
    """None for a comment, and for a line that GitHub skips as invalid."""
    pattern, *owners = _WORD.findall(re.split(r"(?:^|\s)#", line, maxsplit=1)[0]) or [""]
    if not pattern or pattern.startswith(("!", "\\#")) or not all(map(_OWNER.fullmatch, owners)):
        return None
    return _OwnerRule(pattern, tuple(owner.removeprefix("@").lower() for owner in owners))
