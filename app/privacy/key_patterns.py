"""The scanner's patterns, kept on disk, which tell in a fraction of its loading time that it would find nothing.

They only ever rule a text out. Whenever they are in doubt, missing or not to be trusted, the scanner decides.
"""

import json
import os
import re
import stat
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import re2

# The scanner counts a vertical tab as a space, and takes a text with NULs for UTF-16. RE2 does neither.
_CONTROL_CHARACTER = r"[\x00-\x08\x0b\x0c\x0e-\x1f]"
_COUNTED_REPEAT = re.compile(r"(?<=[\])])\{\d+(?:,\d*)?\}")
_VERBOSE_FOR_NOTHING = re.compile(r"^\(\?x\)(?=[^\s#]*\Z)")


class KeyPatterns:
    """Matches wherever one of the scanner's patterns does, and in a few more places.

    Counted repeats are most of the work of compiling. So all patterns are first tried with `*` in their place, and
    only the few that match that way are compiled as they are.
    """

    def __init__(self, patterns: Iterable[str]) -> None:
        """Raises re2.error if RE2 cannot read one of them."""
        self._options = re2.Options()
        self._options.encoding = re2.Options.Encoding.LATIN1
        self._options.never_capture = True
        self._options.log_errors = False
        self._patterns = [_for_re2(pattern) for pattern in (*patterns, _CONTROL_CHARACTER)]
        self._uncounted = re2.Filter()
        for pattern in self._patterns:
            self._uncounted.Add(_COUNTED_REPEAT.sub("*", pattern).encode(), self._options)
        self._uncounted.Compile()

    def may_match(self, lines: bytes) -> bool:
        likely = [self._patterns[index].encode() for index in self._uncounted.Match(lines) or ()]
        try:
            return any(re2.search(pattern, lines, self._options) for pattern in likely)
        except re2.error:  # it counts only to 1,000
            return True


def _for_re2(pattern: str) -> str:
    """RE2 has no verbose mode. With `(?m)`, its `$` matches wherever the scanner's does."""
    return "(?m)" + _VERBOSE_FOR_NOTHING.sub("", pattern)


def saved_patterns() -> dict[str, str]:
    """Each rule's pattern by its id. Empty if none are saved, or if someone else could have changed them."""
    with suppress(OSError, RuntimeError, ValueError), _file().open("rb") as file:
        status = os.fstat(file.fileno())
        if status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
            patterns = json.load(file)
            if isinstance(patterns, dict) and all(isinstance(pattern, str) for pattern in patterns.values()):
                return patterns
    return {}


def save_patterns(patterns: dict[str, str]) -> None:
    """Saves them if it can. Another process sees all of them or none."""
    with suppress(OSError, RuntimeError):
        file = _file()
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent) as folder:
            draft = Path(folder, file.name)
            draft.touch(mode=0o600)
            draft.write_text(json.dumps(patterns), encoding="ascii")
            draft.replace(file)


def _file() -> Path:
    """Raises RuntimeError if there is no home folder."""
    return Path.home() / ".cache/plan-panel" / f"key-patterns-{version('kingfisher-secret-scanner')}.json"
