"""Search patterns as models write them, which is not always valid RE2, nor always what they mean."""

import re
from functools import lru_cache
from typing import Any

import re2

LONGEST_PATTERN = 500
PATTERNS_KEPT = 8

_LOOKAROUND = re.compile(r"\(\?<?[=!](?:[^()\\]|\\.)*+\)")
_GREPS_OR = re.compile(r"(?<!\|)\\\|(?!\\\|)")
_ESCAPED_TWICE = re.compile(r"\\\\(?=[().\[\]]|[bsdw](?![A-Za-z])|b\w)")
_BARE_SYMBOL = re.compile(r"(?<!\\)(?:[()]|\$(?=\w))")


@lru_cache(maxsize=PATTERNS_KEPT)
def compiled(pattern: str) -> Any:
    """Compiles a pattern, and keeps only the last few: each can grow to megabytes as it searches."""
    options = re2.Options()
    options.log_errors = False
    options.never_nl = True
    options.never_capture = True
    regexp = re2.compile(f"(?m){pattern}".encode(errors="replace"), options)
    re2.purge()  # its own cache would keep 128
    return regexp


def is_valid(pattern: str) -> bool:
    try:
        compiled(pattern)
    except re2.error:
        return False
    return True


def usable(pattern: str) -> str:
    """The pattern or, if it is not valid RE2, its text taken literally: `save(` is a fair thing to ask for."""
    pattern = _first_line(pattern)
    return pattern if is_valid(pattern) else str(re2.escape(pattern))


def loosened(pattern: str) -> str:
    """What else the pattern may mean, as plain code or in another tool's syntax. Empty if nothing else."""
    written = _first_line(pattern)
    tidied = _LOOKAROUND.sub("", written.partition(r"\n")[0]).lstrip("*")
    tidied = re.sub(r"^/(.+)/g?$", r"\1", tidied)
    tidied = re.sub(r"^/(.+)/(?:g?i|ig)$", r"(?i)\1", tidied)
    tidied = _ESCAPED_TWICE.sub(r"\\", tidied)
    tidied = re.sub(r"\\[<>]", r"\\b", _GREPS_OR.sub("|", tidied))
    readings = dict.fromkeys([tidied, _BARE_SYMBOL.sub(r"\\\g<0>", tidied)])
    readings.pop(usable(pattern), None)
    return "|".join(f"(?:{each})" for each in readings if is_valid(each) and not compiled(each).search(b""))


def _first_line(pattern: str) -> str:
    return pattern.partition("\n")[0].replace("\0", "")[:LONGEST_PATTERN]
