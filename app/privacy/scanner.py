"""Vendors' key formats, from the Kingfisher scanner. Only its offline matching is used: no key is ever verified."""

import re
import threading
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING

import re2

from app.privacy.key_patterns import KeyPatterns, save_patterns, saved_patterns
from app.privacy.rules import SecretSpan

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_CONTEXT = 60  # enough for a vendor's name before its key
_BATCH = 200  # the scanner compares the findings of one call with each other
_ESCAPE = re.compile(r"\\[nrt]|\\u[0-9a-f]{4}")
# Ids are no secrets. The others take in the text around a secret, and our own rules cover them.
_IGNORED_RULE = re.compile(r"-id$|curl-|credential-uri|connection-string|\.private-key$")
_loading = threading.Lock()
_guesses: ContextVar[list[SecretSpan] | None] = ContextVar("guesses", default=None)


@contextmanager
def guessing_keys() -> Iterator[list[SecretSpan]]:
    """Inside this, the filter never waits for the scanner to load: until it has, whatever may be a key is withheld.

    Yields the list of such guesses. If it stays empty, the filter's results are the usual ones.
    """
    guesses: list[SecretSpan] = []
    outer = _guesses.set(guesses)
    try:
        yield guesses
    finally:
        _guesses.reset(outer)


def vendor_keys(text: str, tokens: list[tuple[int, int]]) -> Iterator[SecretSpan]:
    """Finds the keys among these tokens of the text.

    Each is shown on a line that ends with it, because most of the scanner's patterns miss a key before a full stop,
    a comma or a bracket.
    """
    guesses = _guesses.get()
    for first in range(0, len(tokens), _BATCH):
        batch = tokens[first : first + _BATCH]
        origins = [_context_start(text, start) for start, _ in batch]
        lines = [_scannable(text[origin:end]) for origin, (_, end) in zip(origins, batch, strict=True)]
        is_loaded = _scanner.cache_info().currsize > 0
        if not is_loaded and not _may_hold_a_key(b"".join(lines)):
            continue
        if not is_loaded and guesses is not None:
            spans = [SecretSpan(start, end, "credential") for start, end in batch]
            guesses += spans
            yield from spans
            continue
        offsets = [0, *accumulate(map(len, lines))]
        for start, end in _findings(b"".join(lines)):
            index = bisect_right(offsets, start) - 1
            shift = origins[index] - offsets[index]
            token_start, token_end = batch[index]
            if token_start < end + shift <= token_end:
                # What is glued to a key goes with it.
                is_glued = text[start + shift - 1 : start + shift].isalnum() and start + shift > token_start
                yield SecretSpan(token_start if is_glued else start + shift, token_end, "credential")


def _context_start(text: str, start: int) -> int:
    earliest = max(0, start - _CONTEXT)
    return max(earliest, text.rfind("\n", earliest, start) + 1)


def _scannable(line: str) -> bytes:
    """One byte for each character, so that offsets carry over, and an end that no pattern reads across."""
    unescaped = _ESCAPE.sub(lambda escape: " " * len(escape[0]), line)
    return unescaped.encode("ascii", "replace") + b"\n;\n"


def _may_hold_a_key(lines: bytes) -> bool:
    """Most random-looking tokens are ids that fit no vendor's pattern, and are not worth loading the scanner for."""
    patterns = _key_patterns()
    return patterns is None or patterns.may_match(lines)


@cache
def _key_patterns() -> KeyPatterns | None:
    wanted = [pattern for rule, pattern in saved_patterns().items() if not _IGNORED_RULE.search(rule)]
    try:
        return KeyPatterns(wanted) if wanted else None
    except re2.error:
        return None


def _findings(lines: bytes) -> Iterator[tuple[int, int]]:
    with _loading:
        scanner = _scanner()
    for finding in scanner.scan(lines):
        if finding.visible and not _IGNORED_RULE.search(finding.rule_id):
            yield finding.location["start_offset"], finding.location["end_offset"]


@cache
def _scanner() -> "Scanner":
    """Loads the scanner on first need: it takes 45 MB, and seconds until its compiled rules are cached on disk."""
    from kingfisher_sdk import Rules, Scanner

    rules = Rules()
    if not saved_patterns():
        visible = [rule["id"] for rule in rules.metadata() if rule["visible"]]
        save_patterns({rule: rules.detail(rule)["detection_regex"] for rule in visible})
    # With no detection policy, it pays no heed to comments such as kingfisher:ignore.
    return Scanner(rules, base64=False)
