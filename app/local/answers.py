"""Reads what a person says to a finding or a decision, in a flag or at a prompt, by the App's own grammar.

The grammar is imported only when there is something to read, as its patterns would slow every start.
"""

import re
from dataclasses import dataclass

from app.ledger.decisions import LETTERS, OWN_ANSWER
from app.local.terminal import BadInput, one_line
from handlers.commands import Command, DecideCommand, DismissCommand, MistypedCommand

LONGEST_ANSWER = 60_000  # about what a comment on a pull request can hold
DECIDE_FORMS = "'D1 B', 'D1 B REASON' or 'D1 other YOUR ANSWER'"

_ID = re.compile(r"#?([DF])-?(\d{1,6})(?!\w)\s*(=?)\s*", re.I | re.A)
_STARTS_WITH_A_LETTER = re.compile(r"\W*(?:option )?(?:[A-DАВС](?![\w'’-])|[A-Z]\W*$)", re.I)
_LETTER_IN_A_SENTENCE = re.compile(r"\w (?!because|since)\w", re.I)
_ANOTHER_LETTER = re.compile(rf"\W*(?:(?:and|or|then|maybe)\W+(?:option )?[{LETTERS}]\b|[{LETTERS}]\W*$)", re.I)
_ANOTHER_NUMBER = re.compile(r"(?:[-–]|\s*(?:[,;&+/]|and|or|to)\s*)#?(\d{1,6})\b", re.I)
# After one of these words, an id is part of the reason: "a duplicate of F2".
_ID_IN_TEXT = re.compile(
    r"(?P<mention>\b(?:of|by|in|on|as|to|with|from|than|like|see|per|the|an|our|because|since"
    r"|fixes|covers|duplicates) )?"
    r"(?<![\w/])(?P<id>[DF]-?\d{1,6})(?![\w'’])",
    re.I,
)


@dataclass(frozen=True)
class FindingResponse:
    """A finding, and the reason to dismiss or dispute it."""

    finding: str
    reason: str


@dataclass(frozen=True)
class DecisionResponse:
    decision: str
    letter: str  # or OWN_ANSWER
    text: str  # the reason, or the answer of one's own


class Unclear(Exception):
    """An answer that is none, or could be read in two ways. The message says why."""


def parse_finding_response(flag: str, typed: str) -> FindingResponse:
    """Reads `--dismiss` or `--dispute`. A flag is always meant, so any reason will do."""
    try:
        finding, _, rest = _split_id("F", typed)
        _refuse_second_id(finding, rest, typed)
        command = _read_command(f"/panel dismiss {finding}: {rest}")
        if not isinstance(command, DismissCommand):
            raise Unclear("The reason is missing.")
    except Unclear as why:
        form = "one finding and a reason in one pair of quotes, such as 'F3 Out of scope'"
        raise BadInput(f"{flag} takes {form}. {why} You gave: {typed}") from None
    return FindingResponse(finding, command.text)


def parse_reopening(typed: str) -> FindingResponse:
    """Reads `--reopen`, whose reason may be left out."""
    try:
        finding, _, reason = _split_id("F", typed)
        _refuse_second_id(finding, reason, typed)
    except Unclear as why:
        raise BadInput(f"--reopen takes one finding, such as F3. {why} You gave: {typed}") from None
    return FindingResponse(finding, reason)


def parse_decision_response(typed: str) -> DecisionResponse:
    """Reads `--decide`: the forms of `/panel decide`, and `D1=ANSWER` with a letter or one's own words."""
    try:
        decision, has_equals, answer = _split_id("D", typed)
        if not has_equals:
            return _read_choice(decision, answer, typed)
        if _STARTS_WITH_A_LETTER.match(answer) or answer.lower() == OWN_ANSWER:
            return _read_bare_choice(decision, answer)
        return _read_choice(decision, f"{OWN_ANSWER} {answer}", typed)
    except Unclear as why:
        form = f"one decision and a choice in one pair of quotes, as in {DECIDE_FORMS}"
        raise BadInput(f"--decide takes {form}. {why} You gave: {typed}") from None


def parse_prompt_answer(decision: str, typed: str) -> DecisionResponse:
    """Reads an answer to the decision that was just shown, so its id may be left out. Raises Unclear."""
    if not _ID.match(_clean(typed)):
        return _read_bare_choice(decision, _clean(typed))
    named, _, answer = _split_id("D", typed)
    if named != decision:
        raise Unclear(f"This question is {decision}, not {named}.")
    return _read_choice(decision, answer, typed)


def _read_command(line: str) -> Command:
    from handlers.grammar import read_command
    from handlers.heads import find_head

    head = find_head(line)
    assert head is not None
    return read_command(head, "").command


def _clean(typed: str) -> str:
    """One line, with a mark for each byte that is not UTF-8."""
    return one_line(typed.encode(errors="surrogateescape").decode(errors="replace"))


def _split_id(letter: str, typed: str) -> tuple[str, bool, str]:
    """The id, whether `=` follows it, and the rest."""
    line = _clean(typed)
    if len(line) > LONGEST_ANSWER:
        raise Unclear(f"It is over {LONGEST_ANSWER:,} characters long.")
    match = _ID.match(line)
    if match is None or match[1].upper() != letter:
        raise Unclear(f"The id comes first, as in {letter}1.")
    return f"{letter}{int(match[2])}", bool(match[3]), line[match.end() :].removeprefix(":").lstrip()


def _read_bare_choice(decision: str, answer: str) -> DecisionResponse:
    """Where people also write sentences, "A queue for each shop" is no vote for A."""
    if _LETTER_IN_A_SENTENCE.match(answer):
        raise Unclear("That could be an option or a sentence. Put a comma after the letter, or `other` before it.")
    return _read_choice(decision, answer, f"{decision} {answer}")


def _read_choice(decision: str, answer: str, typed: str) -> DecisionResponse:
    from handlers.parsing import parse

    answer = answer.lstrip("-–— ")
    line = f"/panel decide {decision} {answer}"
    command = _read_command(line)
    _refuse_second_id(decision, answer, typed)
    if isinstance(command, MistypedCommand):
        raise Unclear(command.problem)
    assert isinstance(command, DecideCommand)
    if not any(isinstance(meant.command, DecideCommand) for meant in parse(line)):
        raise Unclear('That reads as a question or a doubt. If it is your reason, put it in "double quotes".')
    if command.option and _ANOTHER_LETTER.match(command.text):
        raise Unclear("That names two options. Choose one.")
    return DecisionResponse(decision, command.option or OWN_ANSWER, command.text)


def _refuse_second_id(first: str, reason: str, typed: str) -> None:
    """Refuses a second answer, which would otherwise be kept as the reason for the first."""
    from handlers.intent import is_in_quotes

    line = _clean(typed)
    if is_in_quotes(line[line.find('"') :]) and not _ID_IN_TEXT.search(line.partition('"')[0], 2):
        return
    own_id = _ID.match(line)
    number = _ANOTHER_NUMBER.match(line, own_id.end(2)) if own_id else None
    others = [f"{first[0]}{number[1]}"] if number else []
    others += [each["id"].upper() for each in _ID_IN_TEXT.finditer(reason) if not each["mention"]]
    if second := next((name for name in others if name != first), None):
        advice = f'Answer each by itself. If {second} is part of the reason, put the reason in "double quotes".'
        raise Unclear(f"That names both {first} and {second}. {advice}")
