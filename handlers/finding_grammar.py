"""The grammar of the commands that name a finding or a decision by its id."""

import re
from typing import get_args

from handlers.arguments import (
    DASH,
    FILLER,
    ArgumentReader,
    UsageError,
    known_flag,
    latin,
)
from handlers.commands import (
    DecideCommand,
    DismissCommand,
    DisputeCommand,
    FeedbackCommand,
    FixCommand,
    Rating,
    ReopenCommand,
)

_MOST_TO_FIX = 50
_ALL_FINDINGS = {"all", "both", "everything", "все", "всё"}
_AROUND_IDS = FILLER | _ALL_FINDINGS | {"and", "&", "+", "и", "it", "that", "them", "finding", "findings", "for", "me"}
_PICKS_FINDINGS = re.compile(r"\b[FD]-?[0-9]++\b|^\W*+(?:(?:[0-9]++|only|just|the|blockers?|warnings?)\W*+)++$", re.I)
_ABOUT_THE_FIX = re.compile(
    r"\s*+(?:(?:did|does|is|was|has|can|wo)(?:n['’]?t| not| nothing)\b|(?:is|was|seems|failed|worked|broke)\b)"
)
_NOUN_BEFORE_ID = re.compile(r"\s*+(?:finding|decision)\W++[FD]-?\d", re.I)
_NAMES_OTHERS = re.compile(
    r"\W*+(?:(?:for |on |re )?[FDФД]\W?\d|(?<=#)\d|(?:all|both)\W*+(?:$|findings|blockers|of))", re.I
)
_LEFTOVER_CHOICE = re.compile(r"[\s,;]*+(?:and )?D-?\d++(?:\W*+$| [A-D]\b)", re.I)
_ONLY_POINTS = re.compile(r"(?:(?:this|that|it|one|finding|please)\b\W*+)++", re.I)
_QUOTED_REASON = re.compile(r'"[^"]*+"|“[^“”]*+”|«[^«»]*+»|`[^`]*+`')
# What stands between two choices: punctuation or "and", or only a space after the first one's letter.
_NEXT_CHOICE = re.compile(
    r"(?:[,;.&+，；、](?: ?(?:and|и)\b)?| (?:and|и|&) |(?<=\d [A-Da-d]) ) *+"
    r"(?=(?:(?:/panel )?decide )?#?[Dd]-?[0-9]{1,6}:? (?:option )?(?:[A-ZАВС]\b(?!['’-])|[a-d](?![\w'’-]| \w)|other\b))"
    r"(?:(?:/panel )?decide )?"
)


def as_id(letter: str, word: str) -> str | None:
    match = re.fullmatch(rf"#?{letter}-?([0-9]{{1,6}})", word.strip("*"), re.I)
    return f"{letter}{int(match[1])}" if match else None


def _id(letter: str, words: ArgumentReader) -> str:
    """Takes the id. In a thread it may be left out, unless the words seem to name something else."""
    if _NOUN_BEFORE_ID.match(words.rest()):
        words.take()
    if found := as_id(letter, words.peek() or ""):
        words.take()
        return found
    if words.in_thread and not _NAMES_OTHERS.match(words.rest()):
        return ""
    raise UsageError(f"The id comes first, as in `{letter}1`.")


def _finding(words: ArgumentReader) -> str:
    finding = _id("F", words)
    if as_id("F", words.peek() or ""):
        raise UsageError("Name one finding in each command. A comment can hold several commands, one to a line.")
    return finding


def dispute(words: ArgumentReader) -> DisputeCommand:
    return DisputeCommand(finding=_finding(words), text=words.required_text("reason"))


def reopen(words: ArgumentReader) -> ReopenCommand:
    return ReopenCommand(finding=_finding(words), text=words.text())


def dismiss(words: ArgumentReader) -> DismissCommand:
    finding = _finding(words)
    reason = words.required_text("reason")
    if not finding and _ONLY_POINTS.fullmatch(reason):
        raise UsageError("The reason is missing.")
    return DismissCommand(finding=finding, text=reason)


def decide(words: ArgumentReader) -> DecideCommand:
    decision = _id("D", words)
    typed = words.take()
    if typed.lower() == "other":
        return DecideCommand(decision=decision, text=words.required_text("answer"))
    if typed.lower() in ("option", "вариант"):
        typed = words.take()
    elif typed in ("a", "а", "в", "с") and re.match(r"\s++(?!because|since|потому)\w", words.rest()):
        raise UsageError("That could be an option or the start of a sentence. Write the option as a capital letter.")
    option = latin(typed).strip("*()").upper()
    if option not in ("A", "B", "C", "D"):
        raise UsageError("Give an option's letter, or `other` and your own answer.")
    if _LEFTOVER_CHOICE.match(words.rest()):
        raise UsageError("Give each decision one letter, as in `D1 B, D2 A`.")
    return DecideCommand(decision=decision, option=option, text=words.text())


def choices_in(text: str) -> list[str]:
    """Each choice in `D1 B, D2 A`. Empty if a decision is named twice, since the line is then no list."""
    # A quoted reason is blanked, so that an id in it starts nothing.
    breaks = list(_NEXT_CHOICE.finditer(_QUOTED_REASON.sub(lambda quoted: "_" * len(quoted[0]), text)))
    starts = [0, *(each.end() for each in breaks)]
    ends = [*(each.start() for each in breaks), len(text)]
    choices = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    ids = {as_id("D", ArgumentReader(choice, "").take()) for choice in choices}
    return choices if len(ids) == len(choices) else []


def feedback(words: ArgumentReader) -> FeedbackCommand:
    from_thread = words.in_thread and (words.peek() or "").lower() in get_args(Rating)
    subject = "" if from_thread else words.take()
    typed = words.take().lower()
    rating = next((rating for rating in get_args(Rating) if rating == typed), None)
    if rating is None or not (from_thread or re.fullmatch(r"#?[\w-]{1,64}", subject)):
        raise UsageError("Name a role or a finding, then `useful`, `wrong` or `noise`.")
    return FeedbackCommand(subject=as_id("F", subject) or subject.lower(), rating=rating, text=words.text())


def fix(words: ArgumentReader) -> FixCommand:
    """Reads the ids, then the person's wishes. Small words belong to the wishes unless an id or nothing follows."""
    if _ABOUT_THE_FIX.match(words.rest()):
        raise UsageError("Nothing was written, because that reads as a remark on the command.")
    findings: list[str] = []
    wishes = words.text()
    passed: set[str] = set()
    while (word := words.peek()) is not None and (_finding_ids(word) or word.lower() in _AROUND_IDS):
        passed.add(words.take().lower())
        if ids := _finding_ids(word):
            findings += ids
            wishes = words.text()
        if len(findings) > _MOST_TO_FIX:
            raise UsageError(f"Name at most {_MOST_TO_FIX} findings.")
    if flag := words.peek_flag():
        known_flag(flag, [])
    if _PICKS_FINDINGS.search(words.rest()):
        raise UsageError("Name the findings first, by their ids, and only those that you want fixed.")
    ended = words.peek() is None
    return FixCommand(
        findings=tuple(dict.fromkeys(findings)),
        everything=ended and not passed.isdisjoint(_ALL_FINDINGS),
        text=words.below.strip() if ended else wishes,
    )


def _finding_ids(word: str) -> list[str]:
    """The ids in a word such as `F1`, `F1/F2` or `F1-F3`."""
    if span := re.fullmatch(rf"F([0-9]{{1,3}})(?:{DASH}|\.\.+)F?([0-9]{{1,3}})", word, re.I):
        return [f"F{number}" for number in range(int(span[1]), int(span[2]) + 1)]
    ids = [as_id("F", part) for part in re.split(r"[/+&;]", word)]
    return [each for each in ids if each] if all(ids) else []
