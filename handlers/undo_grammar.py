"""The ways in which people ask to take an override back. Each of them is `/panel reopen override`.

Words that may ask for that never count as an override's reason: they take it back, or get a reply with both forms.
"""

import re
from difflib import get_close_matches

from handlers.arguments import DASH, PUNCTUATION, ArgumentReader
from handlers.commands import THE_OVERRIDE, MistypedCommand, ReopenCommand
from handlers.intent import is_in_quotes

USAGE = f"/panel reopen {THE_OVERRIDE} [REASON]"
_READ_CHARACTERS = 1000

_UNDOES = (
    r"un-?do(?:ing)?|un-?override|revoke|revoking|cancel|retract|rescind|withdraw|re-?open"
    r"|(?:i )?(?:take|taking)[ -]?(?:(?:it|this|that) )?back"
    r"|rückgängig|zurücknehmen|annuler|deshacer|cancelar|отмен(?:а|и|ить)|отозвать|取消|撤销|撤回|取り消し"
)
# These also start many a reason, as in "rollback is in the runbook".
_MAY_UNDO = (
    r"revert|reverse|remove|delete|reset|clear|lift|drop|disable|roll ?back|(?:turn )?off|abort|void|stop|unset"
    r"|disregard|discard"
)
_VERB = rf"(?:{_UNDOES}|{_MAY_UNDO})"
_END = r"(?![\w'’/]|[-.]\w)"  # of a word, which is not the start of a path or a compound
_POLITE = r"please|pls|plz|thanks|thank you|now|again|пожалуйста"
_REGRET = (
    r"w?h?oo+ps|sorry|my bad|never ?mind|nvm|(?:by |my |an? )?(?:mistake|accident|slip)|accidental(?:ly)?|in error"
    r"|wrong (?:pr|pull request|tab|thread|window)"
)
_WHICH = r"(?:(?:the|this|that|my|our|your|all|last|latest|previous|earlier|gate|accidental|@?[\w-]++['’]s) )*+"
_OVERRIDE = rf"{_WHICH}[`*\"“']*+(?:/panel )?over?[- ]?r?id(?:es?|ing){_END}[`*\"”']*+"
_MARKS = rf"(?:[\s\u200b`*_\"“”'(){PUNCTUATION}]|{DASH})"
_LEAD = rf"{_MARKS}*+(?:(?:{_POLITE}|{_REGRET}|actually|wait|no){_END}{_MARKS}*+)*"
_OBJECT = rf"(?: (?:{_OVERRIDE}|(?:it|this|that|all|last|previous|above)(?: one)?{_END}))?"
_TAIL = rf"(?:[ ,]++(?:{_POLITE}){_END})*+"
_BREAK = rf"[`*_]*+(?:\s*+[(\n\"“{PUNCTUATION}]|\s++{DASH}++\s|\s*+[–—]| (?:because|since|i|(?:it |this |that )?was)\b)"

# "undo the override", "unoverride": the words name both the act and its object.
_UNDO_OVERRIDE = re.compile(
    rf"(?:{_VERB}(?:[ _]++|{DASH}){_OVERRIDE}"
    rf"|(?:take {_OVERRIDE} back|(?:un|de)[- ]?over?ride|override[-_]{_VERB}){_END}){_TAIL}",
    re.I,
)
_OPENS_WITH_UNDO_OVERRIDE = re.compile(rf"{_LEAD}{_UNDO_OVERRIDE.pattern}", re.I)
_NAMES_THE_OVERRIDE = re.compile(rf"{_MARKS}*+{_OVERRIDE}{_TAIL}", re.I)
_DISMISSES_THE_OVERRIDE = re.compile(rf"\s*+{_OVERRIDE}{_TAIL}\W*+", re.I)
_NAMES_SOMETHING_ELSE = re.compile(
    r".*?\b[FDФД]-?\d|\W*+(?:\d|(?:the )?(?:all|both|everything|findings?|blockers?|decisions?|dismissals?)\b)", re.I
)

# What may follow `/panel override`.
_ASKS_FOR = r"(?:please|pls|(?:want|like|meant|trying|how) to|(?:do|can) (?:i|you)|let me)"
_ONLY_A_VERB = re.compile(rf"{_LEAD}{_VERB}{_END}{_OBJECT}(?:\W++(?:{_POLITE}|{_REGRET}){_END})*+\W*+", re.I)
_VERB_AND_REASON = re.compile(rf"{_LEAD}(?:{_UNDOES}){_END}{_OBJECT}{_TAIL}(?={_BREAK})", re.I)
_MAY_ASK_TO_UNDO = re.compile(
    rf"{_LEAD}(?:(?:{_UNDOES}){_END}"
    rf"|{_VERB}(?:{_BREAK}| (?:it|this|that|my|please){_END}| {_OVERRIDE}| .*\b(?:{_REGRET}){_END}))"
    rf"|{_MARKS}*+(?:(?:{_REGRET}|undone|(?:taken )?back|no longer){_END}\W*+)++$"
    rf"|.*\b(?:{_VERB} {_OVERRIDE}|{_ASKS_FOR} (?:{_UNDOES}){_OBJECT}){_TAIL}\W*+$"
    r"|.*\b(?:typed|sent|posted|did) (?:it |this |that )?(?:by (?:mistake|accident)|in error)"
    rf"|.*[{PUNCTUATION}\n]\s*+(?:{_UNDOES}){_END}{_OBJECT}{_TAIL}\W*+$",
    re.I | re.S,
)
_OFTEN_MISTYPED = ["undo", "revoke", "cancel", "revert", "reopen", "remove", "retract", "withdraw"]
_IS_REGRET = re.compile(rf"\b(?:{_REGRET}){_END}", re.I)


def read_undoing(name: str, words: ArgumentReader) -> ReopenCommand | MistypedCommand | None:
    """Reads the words after the command `name` as taking an override back. None if they plainly do not."""
    words = ArgumentReader(_evenly_spaced(words.rest()), words.below, in_thread=words.in_thread)
    line = words.rest().lstrip(" ,:")
    if name == "override":
        return _after_override(words)
    if name == "reopen":
        return _after_reopen(words)
    if name == "dismiss" and _DISMISSES_THE_OVERRIDE.fullmatch(line):
        return _undo("", words.below)
    phrase = {"review": line, "cancel": f"cancel {line}"}.get(name, "")
    if match := _OPENS_WITH_UNDO_OVERRIDE.match(phrase[:_READ_CHARACTERS]):
        return _undo(phrase[match.end() :], words.below)
    return None


def after_undo_override(text: str) -> str | None:
    """The rest of a text that opens with such words as "undo the override". None for any other text."""
    text = _evenly_spaced(text)
    match = _UNDO_OVERRIDE.match(text)
    return text[match.end() :] if match else None


def is_a_verb(word: str) -> bool:
    """Whether the word asks to take something back."""
    return re.fullmatch(f"(?!re-?open)(?:{_UNDOES}|revert)", word, re.I) is not None


def regrets(line: str) -> bool:
    """Whether the line owns up to a slip, as people do just before they take it back."""
    return _IS_REGRET.search(line) is not None


def _after_reopen(words: ArgumentReader) -> ReopenCommand | None:
    """With no finding it means the override, except in a thread, which may supply one."""
    line = words.rest()
    if named := _NAMES_THE_OVERRIDE.match(line):
        return _undo(line[named.end() :], words.below)
    if words.in_thread or _NAMES_SOMETHING_ELSE.match(line):
        return None
    return _undo(line, words.below)


def _after_override(words: ArgumentReader) -> ReopenCommand | MistypedCommand | None:
    text = words.text()
    first_line, _, below = text.partition("\n")
    start = text[:_READ_CHARACTERS]
    if _ONLY_A_VERB.fullmatch(first_line[:_READ_CHARACTERS]):
        return _undo("", below)
    if is_in_quotes(words.rest().strip(" :")):
        return None  # the way to give any words as a reason
    if match := _VERB_AND_REASON.match(start):
        return _undo(text[match.end() :], "")
    if _MAY_ASK_TO_UNDO.match(start) or _is_a_mistyped_verb(first_line):
        problem = "Nothing was changed, because that could be a reason or a wish to take an override back. "
        problem += 'A reason counts in double quotes: `/panel override "REASON"`. Taking it back has its own command.'
        return MistypedCommand(problem=problem, usage=USAGE)
    return None


def _is_a_mistyped_verb(line: str) -> bool:
    word = re.fullmatch(rf"\W*+(\w{{3,12}}+){_OBJECT}{_TAIL}\W*+", line, re.I)
    return word is not None and bool(get_close_matches(word[1].lower(), _OFTEN_MISTYPED, 1, 0.75))


def _evenly_spaced(line: str) -> str:
    return re.sub(r"[\s\u200b]++", " ", line)


def _undo(rest: str, below: str) -> ReopenCommand:
    reason = ArgumentReader(rest.lstrip(f"`*_{PUNCTUATION}"), below).text()
    return ReopenCommand(finding=THE_OVERRIDE, text=reason)
