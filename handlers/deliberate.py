"""Tells the commands that a writer means from those that they ask about, refuse or quote."""

import re
from typing import NamedTuple

from handlers import intent
from handlers.arguments import DASH, PUNCTUATION
from handlers.commands import (
    Command,
    DecideCommand,
    DismissCommand,
    DisputeCommand,
    MistypedCommand,
    OverrideCommand,
    ParsedCommand,
    ReopenCommand,
    undoes_an_override,
)
from handlers.stance import refuses
from handlers.undo_grammar import regrets

_OPEN_THE_GATE = ("override", "dismiss", "decide")
_MUST_BE_MEANT = (*_OPEN_THE_GATE, "dispute", "reopen", "apply", "cancel", "pause")
_ARGUE = ("dispute", "reopen")  # their reasons may take any form: neither opens the gate on its own
# One of those up to its reason, with the punctuation in between.
_COMMAND_WORDS = re.compile(
    rf".*?(?:override|apply|cancel|pause|(?:dismiss|dispute|reopen)(?:\W++(?:finding\W++)?F-?\d++)?"
    rf"|decide(?:\W++(?:decision\W++)?D-?\d++)?\W++(?:(?:option|вариант)\W++)?\w++)"
    rf"(?:[\s\u200b`*)'”{PUNCTUATION}]|\"(?!\S)|{DASH})*+",
    re.I,
)


class CommandInContext(NamedTuple):
    """A command, and the writer's prose from there to the next one."""

    parsed: ParsedCommand
    line_number: int
    words: str  # its line up to the reason
    reason: str  # the rest of its line
    below: list[str]
    surely_own: bool  # false where it may be part of a quoted mail

    @property
    def name(self) -> str:
        """The command's name, or "answer" for a decision in the writer's own words."""
        command = self.parsed.command
        return "answer" if isinstance(command, DecideCommand) and command.option is None else command.name


def keep_deliberate(typed: list[CommandInContext], preamble: list[str]) -> list[ParsedCommand]:
    """The commands that the writer surely meant, and then one reply that asks again about the rest.

    `preamble` is the writer's prose above the first command.
    """
    refused = any(map(refuses, preamble)) or any(map(_is_refused, typed))
    in_place = True  # whatever makes one command an example or someone else's does the same for those after it
    doubted_lines: set[int] = set()  # a doubt about one of a line's choices holds for them all
    for previous, each in zip([None, *typed], typed, strict=False):
        command = each.parsed.command
        in_place = in_place and each.surely_own and _starts_afresh(each, previous, preamble)
        buried = command.name in _OPEN_THE_GATE and not intent.opens_the_comment(preamble)
        if command.name in _MUST_BE_MEANT and (buried or not in_place or _is_talk(each, refused)):
            doubted_lines.add(each.line_number)
    meant = [each.parsed for each in typed if each.line_number not in doubted_lines]
    doubted: dict[str | None, list[Command]] = {}  # by whom they address, which may be another bot
    for each in typed:
        if each.line_number in doubted_lines and each.parsed.command.name in _MUST_BE_MEANT:
            doubted.setdefault(each.parsed.mention, []).append(each.parsed.command)
    return meant + [ParsedCommand(_ask_again(commands), mention) for mention, commands in doubted.items()]


def in_context(
    parsed: ParsedCommand, line_number: int, line: str, below: list[str], *, surely_own: bool
) -> CommandInContext:
    """Splits a command's line where its reason starts."""
    match = _COMMAND_WORDS.match(line) if parsed.command.name in _MUST_BE_MEANT else None
    words = match[0] if match else line
    return CommandInContext(parsed, line_number, words, line[len(words) :], below, surely_own)


def _starts_afresh(typed: CommandInContext, previous: CommandInContext | None, preamble: list[str]) -> bool:
    if previous is None and undoes_an_override(typed.parsed.command):
        return intent.starts_afresh([line for line in preamble if line.endswith(":") or not regrets(line)])
    if previous is None:
        return intent.starts_afresh(preamble)
    if not any(previous.below):
        return not previous.reason.endswith((":", "："))
    if previous.name == typed.name and intent.continues_a_list(previous.below):
        return True
    return intent.starts_afresh(previous.below)


def _is_refused(typed: CommandInContext) -> bool:
    """Whether the writer says no to the command. An argument does not count, nor an answer, which may be "No"."""
    return typed.name not in _ARGUE and intent.is_refused("" if typed.name == "answer" else typed.reason, typed.below)


def _is_talk(typed: CommandInContext, refused: bool) -> bool:
    if re.search("[?？]", typed.words):
        return True
    if undoes_an_override(typed.parsed.command):  # its words come in any order, so a question mark may follow any
        return typed.reason.rstrip().endswith(("?", "？"))
    if typed.name in _ARGUE:
        return False
    if refused:
        return True
    # Where no reason is needed, the lines under a finished command are about something else.
    if not typed.reason and typed.name not in ("override", "dismiss"):
        return False
    if intent.is_in_quotes(typed.reason) and not any(typed.below):
        return False
    return intent.is_no_reason(typed.words, typed.reason, typed.below, typed.name)


def _ask_again(doubted: list[Command]) -> MistypedCommand:
    """One reply for all the doubted commands of a comment, with a form that always counts."""
    names = ", ".join(dict.fromkeys(f"`{_spelled(command)}`" for command in doubted))
    problem = f"{names} did nothing, because it could be a question, a refusal or someone else's words. "
    problem += "If you mean it, send it alone in a new comment"
    usage = _spelled(doubted[0])
    if isinstance(doubted[0], OverrideCommand | DismissCommand | DisputeCommand | DecideCommand):
        return MistypedCommand(
            problem=f"{problem}, with your reason on one line in double quotes.", usage=f'{usage} "REASON"'
        )
    return MistypedCommand(problem=f"{problem}.", usage=usage)


def _spelled(command: Command) -> str:
    """The command as it is typed, up to its reason."""
    if isinstance(command, DecideCommand):
        return " ".join(filter(None, ["/panel decide", command.decision, command.option or "other"]))
    if isinstance(command, DismissCommand | DisputeCommand | ReopenCommand):
        return f"/panel {command.name} {command.finding}".rstrip()
    return f"/panel {command.name}"
