"""Finds the commands in a comment."""

from handlers.commands import ParsedCommand
from handlers.deliberate import CommandInContext, in_context, keep_deliberate
from handlers.grammar import read_command, split_choices
from handlers.heads import find_head
from handlers.mail import OwnWords, own_words, plain_lines
from handlers.markdown import quote_depths

MAX_COMMANDS = 10


def parse(body: str) -> list[ParsedCommand]:
    """The first ten commands in a text. Raises Malformed for one that is longer than a comment can be."""
    return commands_in(own_words(body))


def commands_in(own: OwnWords, *, in_thread: bool = False) -> list[ParsedCommand]:
    """The first ten commands in a comment. In a thread they may leave out the id, which is then empty."""
    lines = own.lines
    heads = {index: head for index, line in enumerate(lines) if (head := find_head(line))}
    depths = quote_depths(lines, {index: head.column for index, head in heads.items()})
    starts = sorted(index for index, depth in depths.items() if depth == 0)
    if not starts:
        return []
    ends = [*starts[1:], len(lines)]
    prose = ["" if line.startswith((">", "```", "~~~")) else line for line in plain_lines(lines)]
    typed: list[CommandInContext] = []
    for start, end in zip(starts[:MAX_COMMANDS], ends, strict=False):
        first, *further = split_choices(heads[start])
        # Each choice of "decide D1 B, D2 A" is a command. The lines below belong to the last.
        for head in (first, *further):
            stop = end if head is (further or [first])[-1] else start + 1
            parsed = read_command(head, "\n".join(lines[start + 1 : stop]), in_thread=in_thread)
            line = plain_lines([f"decide {head.rest}"])[0] if further else prose[start]
            typed.append(in_context(parsed, start, line, prose[start + 1 : stop], surely_own=start < own.certain))
    return keep_deliberate(typed[:MAX_COMMANDS], preamble=prose[: starts[0]])
