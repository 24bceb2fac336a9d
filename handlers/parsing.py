"""Finds the commands in a comment."""

from handlers.commands import ParsedCommand
from handlers.deliberate import in_context, keep_deliberate
from handlers.grammar import match_start, read_command
from handlers.mail import own_words, plain_lines
from handlers.markdown import quote_depths

MAX_COMMANDS = 10


def parse(body: str) -> list[ParsedCommand]:
    """The first ten commands in a comment. Raises Malformed for a comment that is longer than GitHub allows."""
    own = own_words(body)
    lines = own.lines
    heads = {index: head for index, line in enumerate(lines) if (head := match_start(line))}
    depths = quote_depths(lines, {index: head.start() for index, head in heads.items()})
    starts = sorted(index for index, depth in depths.items() if depth == 0)
    if not starts:
        return []
    ends = [*starts[1:], len(lines)]
    prose = ["" if line.startswith((">", "```", "~~~")) else line for line in plain_lines(lines)]
    typed = []
    for start, end in zip(starts[:MAX_COMMANDS], ends, strict=False):
        parsed = read_command(heads[start], "\n".join(lines[start + 1 : end]))
        typed.append(in_context(parsed, prose[start], prose[start + 1 : end], surely_own=start < own.certain))
    return keep_deliberate(typed, preamble=prose[: starts[0]])
