"""Recognises the start of a command: a slash word, a mention with a command's name, or a near miss of ours."""

import re
from itertools import groupby
from typing import NamedTuple

from handlers.arguments import DASH, ArgumentReader, looks_like_path
from handlers.mentions import MENTION
from handlers.phrases import PHRASE
from handlers.undo_grammar import after_undo_override

# Each slash word, and the command that it gives.
_SLASH_WORDS = {
    "panel": "review",
    "plan-review": "review",
    "plan-panel": "review",
    "panel-feedback": "feedback",
    "challenge": "challenge",
    "consult": "consult",
    "su-plan": "consult",
    "stuck": "stuck",
    "finalize": "finalize",
    "finalise": "finalize",
}
# These are one slip away from ours, but are words in their own right, which other bots may answer to.
_OTHER_WORDS = re.compile(
    r"st[aio]ck|struck|s[hn]?uck|t[ru]*ck|stunk|stucco|pane[ds]?|plane|penal|consuls?|plan-preview|sub-plan"
    r"|panels|(?:challenge|finali[sz]e)[drs]|consults"
)
_TAKE_AN_ID = "dismiss|dispute|reopen|decide|feedback|fix"
_AN_ID = r"[\s:]++[#*`]*+[FD]-?[0-9]"

_INDENT = re.compile(r"[\s\u200b\ufeff]*+")
_SLASH = re.compile(
    rf"[/／]((?a:[a-z]++(?:(?:{DASH}|_)[a-z]++)?+))(?:[.,:!?。，：！？]*+(?!\S)|[，：]|(?=[–—]|--))",
    re.I,
)
# A dash after a slash word may also open a flag: "/panel—lite".
_SLASH_BEFORE_FLAG = re.compile(r"[/／]((?a:[a-z]++))(?=[–—])", re.I)
_ADDRESS = re.compile(
    rf"{MENTION}[\s,:，：]*+(?:(?:(?:can|could|would) you\b|please\b|pls\b|пожалуйста|请)[\s,，]*+)*+", re.I
)
_NAME_ALONE = re.compile(
    r"(?:re-?(?=review))?(review|help|status|cancel|pause|resume|apply|fix|reopen|challenge|finalize|stuck)\b"
    r"(?:[\s,]++(?:please|pls|thanks|again|now|this|it|the|my|pr|plan)(?![\w/-]|\.\w))*+",
    re.I,
)
_SPACED_SLASH = re.compile(r"[/／] (panel)(?=\s|$)", re.I)  # as a phone's keyboard may leave it
_NAME_WITH_ID = re.compile(rf"({_TAKE_AN_ID})(?={_AN_ID})", re.I)


class Head(NamedTuple):
    """The start of a line that gives a command."""

    column: int
    name: str
    rest: str  # of the line
    mention: str | None = None  # the login that it is addressed to, in lower case
    in_a_sentence: bool = False  # then other words may follow it
    mistyped: str = ""  # the slash word as typed, if it is only close to ours


def find_head(line: str) -> Head | None:
    column = len(line) - len(_INDENT.sub("", line, count=1))
    address = _ADDRESS.match(line, column)
    if address is None:
        return _slash_head(line[column:], column)
    text = line[address.end() :]
    head = _slash_head(text, column) or _spoken_head(text, column)
    return head._replace(mention=address["login"].lower()) if head else None


def _slash_head(text: str, column: int) -> Head | None:
    matches = [match for pattern in (_SLASH, _SLASH_BEFORE_FLAG) if (match := pattern.match(text))]
    for match in matches:
        if name := _SLASH_WORDS.get(re.sub(DASH, "-", match[1].lower())):
            return Head(column, name, text[match.end() :])
    if spaced := _SPACED_SLASH.match(text):
        return Head(column, "review", text[spaced.end() :], mistyped=spaced[0])
    return _near_miss(matches[0], column) if matches else None


def slash_word(text: str) -> str:
    """The word, in lower case, if the text opens like a command of any bot."""
    match = _SLASH.match(text.lstrip())
    return match[1].lower() if match else ""


def _near_miss(match: re.Match[str], column: int) -> Head | None:
    word = re.sub(f"{DASH}|_", "-", match[1].lower())
    rest = match.string[match.end() :]
    typed = f"/{match[1]}"
    if _NAME_WITH_ID.match(word + rest):  # "/dismiss F1": the id shows that it is meant for us
        return Head(column, word, rest, mistyped=typed)
    without_slash = word.removeprefix("panel-") + rest
    if after_undo_override(without_slash) is not None:
        return Head(column, "review", without_slash, mistyped=typed)
    if _OTHER_WORDS.fullmatch(word):
        return None
    if meant := next((name for ours, name in _SLASH_WORDS.items() if _is_a_slip(word, ours)), None):
        return Head(column, meant, rest, mistyped=typed)
    joined = re.fullmatch(rf"panel-({_TAKE_AN_ID}|review|override|help|status|apply|cancel|pause|resume)", word)
    return Head(column, joined[1], rest, mistyped=typed) if joined else None


def _is_a_slip(typed: str, ours: str) -> bool:
    """Whether one letter is missing, extra, wrong or out of place. Doubled letters count as one."""
    return len(typed) <= 2 * len(ours) and not _with_a_letter_dropped(typed).isdisjoint(_with_a_letter_dropped(ours))


def _with_a_letter_dropped(word: str) -> set[str]:
    single = "".join(letter for letter, _ in groupby(word))
    return {single, *(single[:index] + single[index + 1 :] for index in range(len(single)))}


def _spoken_head(text: str, column: int) -> Head | None:
    """A command in the words after a mention. "help" is one, but "help me see why" is conversation."""
    if phrase := PHRASE.match(text):
        return Head(column, str(phrase.lastgroup), text[phrase.end() :], in_a_sentence=True)
    after_undoing = after_undo_override(text)
    if after_undoing is not None and not re.match(r" \w", after_undoing):
        return Head(column, "review", text)
    if named := _NAME_WITH_ID.match(text):
        return Head(column, named[1].lower(), text[named.end() :])
    named = _NAME_ALONE.match(text)
    if named and _holds_only_arguments(text[named.end() :]):
        return Head(column, named[1].lower(), text[named.end() :], in_a_sentence=True)
    return None


def _holds_only_arguments(rest: str) -> bool:
    words = ArgumentReader(rest, "")
    while looks_like_path(words.peek() or ""):
        words.take()
    return bool(words.peek_flag()) or not re.search(r"\w", words.rest())
