"""Finds the useful part of a log from GitHub Actions, where most lines are set-up, progress and clean-up.

It is cut twice: to the steps that failed before the privacy filter, and to the telling lines after it.
"""

import re
from collections.abc import Iterable
from itertools import dropwhile

from app.commands.stuck.excerpts import COLOUR, LINE_END, shorten
from app.commands.stuck.hidden_code import DIFF_BODY

FILTERED_CHARS = 128_000  # the most that goes through the filter
LOG_CHARS = 4_000
LINE_CHARS = 400
LINES_AROUND = 2
GAP = "[…]"
TIMESTAMP = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT[\d:.]++Z ?", re.M)
STEP = re.compile(r"^(?=##\[group\]Run |Post job cleanup\.$)", re.M)
STEP_HEADER = re.compile(r"\A##\[group\](Run [^\n]*+\n).*?^##\[endgroup\]\n", re.M | re.S)  # with its script and `env`
MARK = re.compile(r"^##\[(?:group|endgroup|command|warning|notice|debug)\]", re.M)
ERROR_MARK = "##[error]"
TELLING = re.compile(
    r"(?i:error|exception|\bfail(?:ed|ure|s)?\b|\bfatal\b|\bpanic|traceback|timed out)|^E {3}|ERR!|[✕✗●]"
)
PASSED = re.compile(r"\bPASS(?:ED)?\b|\.\.\. ok$|^ok\b|[✓✔]|\b0 (?:errors|fail)")


def failed_steps(log: str, lacks_start: bool = False) -> str:
    """The command and the output of each step that reports an error, or else of the last step. Not yet filtered."""
    text = TIMESTAMP.sub("", LINE_END.sub("\n", COLOUR.sub("", log)))
    steps = STEP.split(_without_fragment(text) if lacks_start else text)
    own_steps = [step for step in steps if not step.startswith("Post job cleanup.")]
    failed = [step for step in steps if ERROR_MARK in step] or own_steps[-1:]
    output = "".join(STEP_HEADER.sub(r"\1", step) for step in failed)
    output = MARK.sub("", output).replace(ERROR_MARK, "Error: ")
    return output if len(output) <= FILTERED_CHARS else _without_fragment(output[-FILTERED_CHARS:])


def _without_fragment(cut: str) -> str:
    """Drops what may be the rest of a key, a diff or a listing. The filter cannot know those without their start."""
    lines = cut.split("\n")[1:]
    return "\n".join(dropwhile(lambda line: DIFF_BODY.match(line) or " " not in line, lines))


def telling_lines(filtered: str) -> str:
    """Its first line and its end, and between them as many of the first errors as fit."""
    if len(filtered) <= LOG_CHARS:
        return filtered
    lines = [shorten(line, LINE_CHARS) for line in filtered.split("\n")]
    errors = [index for index, line in enumerate(lines) if TELLING.search(line) and not PASSED.search(line)]
    around_errors = [near for index in errors for near in range(max(0, index - LINES_AROUND), index + LINES_AROUND + 1)]
    from_the_end = range(len(lines) - 1, -1, -1)
    kept = {0}
    for wanted, chars in ((from_the_end, LOG_CHARS // 3), (around_errors, LOG_CHARS), (from_the_end, LOG_CHARS)):
        _fill(kept, wanted, lines, chars)
    return "\n".join(
        lines[index] if index == 0 or index - 1 in kept else f"{GAP}\n{lines[index]}" for index in sorted(kept)
    )


def _fill(kept: set[int], wanted: Iterable[int], lines: list[str], chars: int) -> None:
    """Adds the wanted lines to `kept`, in order, until they would take more than `chars` in all."""
    room = chars - sum(len(lines[index]) + 1 for index in kept)
    for index in wanted:
        if index < len(lines) and index not in kept:
            room -= len(lines[index]) + 1
            if room < 0:
                return
            kept.add(index)
