"""Tells a command that is meant from one that is asked about, refused or only mentioned.

A doubt costs its writer one more comment, while a mistake the other way opens the gate. So these rules lean to doubt.
"""

import re

from handlers.words import DASH

READ_CHARACTERS = 1000  # of a reason, or of a line near the command
WRAPPED_WIDTHS = range(60, 101)


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?![a-zа-я'])", re.I)


_NOT = r"(?:n't| not)"
_QUESTION_WORD = _any_of(
    "who|what|why|when|where|which|how",
    f"(?:is|are|was|do|does|did|has|have|could|would|should){_NOT}?|can|can't|will|won't",
    "warum|wozu|wer|pourquoi|por qué|зачем|почему|кто",
)
_ASKS_FOR_LEAVE = _any_of(
    r"(?:should|shall|can|could|may|do|must) (?:we|i)(?: (?:really|just|even))?(?: (?:do|use|run|try|need|want)"
    r"(?: to)?(?: (?:it|this|that))?| override.*| dismiss.*)?(?: here| now| instead| or not)?\?",
    r"(?:is|would) (?:it|this|that) (?:be )?(?:ok|okay|fine|right|allowed|wise|safe|acceptable|work|help)\?",
    r"(?:what|how) (?:does|would|will) (?:it|this|that) (?:do|mean|work)|what do you think|wdyt|are you sure",
    r"(?:how|what) about(?: this| that)?[?:]|(?:i'm|i am) not sure|just asking",
    r"^why(?: (?:would|should) (?:we|i))?\?",
)
_ASKS_WITHOUT_A_MARK = _any_of("(?:should|shall) (?:we|i)")
_ASKS_TO_CHOOSE = _any_of(
    r"which(?: one| of (?:these|them)| option)? (?:do|would|should|shall) (?:you|we|i)(?: \w++)?\?",
    r"^\s*+(?:is|was) what",
)
_REFUSAL = _any_of(
    r"(?:h?m++,? )?no|not|nope|no way|no thanks|never|never ?mind",
    r"not (?:yet|now|here|today|this time|approved|an option|from me)",
    rf"(?:please )?(?:do{_NOT}|never)(?: (?:do|use|run|type) (?:it|this|that))?(?: yet)?",
    "just kidding|maybe|perhaps",
    "nein|bitte nicht|non|não|нет|не надо|不|不要|不行",
)
_DISOWNED = _any_of(
    rf"(?:i|we)(?: would{_NOT}|'d not| would never|'d never| won't) "
    r"(?:do|use|run|type|recommend)(?: (?:it|this|that))?$",
    rf"(?:is|was){_NOT}? what \S++ (?:would|typed|wrote|suggested|proposed|ran)",
    rf"(?:is|was){_NOT} something (?:i|we)|(?:(?<![a-z] )|please )do{_NOT} (?:do|use|run|type) (?:this|that)$",
)
_PLACEHOLDER = re.compile(r"REASON\b|TEXT\b|[<\[{(](?i:(?:your |a |the |some )?(?:reason|text|why))[\w ]*+[>\]})]")
# What follows a command that is the subject of a sentence, or one branch of a choice.
_TALK = _any_of(
    r"or|vs|versus|(?:only )?if|unless|once(?! a | per )|whenever|when you",
    r"and /\w+|(?:as a |is a )?last resort|instead\?",
    rf"(?:would{_NOT}?|might{_NOT}?|could(?! not))"
    r"(?! only| never| need| require| happen| be \w+ed (?:by|in|at))",
    rf"(?:should{_NOT}|won't|will not) be (?:necessary|needed)",
    rf"(?:is|was|seems|sounds|looks|feels){_NOT}?(?: like| also| just| probably)? (?:what|how|tempting|premature"
    r"|(?:an?|one|another|the|my|our|your)(?: \w++)? "
    r"(?:option|way|command|answer|mistake(?! by| of)|idea|alternative))",
    rf"(?:did{_NOT}|does{_NOT}|won't|will not) (?:work|help|do anything)|did nothing|should{_NOT} be (?:used|run)",
    "wäre|würde|oder|serait|ou|sería|seria|или|если",
)
_TALK_WITHOUT_SPACES = re.compile("还是|或者|不是|吗|[はをか]")
# A finding or an option can be the subject too: "dismiss F1 is a false alarm". A bare command has no such reading.
_TALK_OF_A_BARE_COMMAND = _any_of(
    rf"(?:is|was|does|should|has){_NOT}?(?! (?:been )?(?:approved|agreed|accepted|authori[sz]ed|signed off))",
    "seems|sounds|feels|means|exists|lets|opens|skips|bypasses|lapses|requires|can wait",
    r"(?:only )?works|needs (?:a reason|write|an? (?:admin|maintainer))|can(?:'t|not)? (?:only )?be|and|but",
    r"(?:will|won't)(?: not| just| only)? (?:open|skip|bypass|hide|let|make|lapse|unblock)|here (?:is|would)",
    "ist|sollte|est|n'est|no es|это не|не (?:нужен|нужно|стоит|надо|поможет|работает)",
)
_AGAINST_AN_OPTION = _any_of(rf"(?:is|was){_NOT}|is (?:wrong|worse|bad|too)|won't|does{_NOT} make")

_UNFINISHED = _any_of(
    r"(?:an?|the|to|of|for|with|without|by|via|about|than|like|as|or|and|nor|if|whether|is|was|be|not|never|\w++n't"
    r"|just|simply|ever|use|using|used|run|running|ran|type|typing|typed|try|tried|write|wrote|say|says|said|post|posted"
    r"|(?<!will )do|should|could|would|can|might|we|i|command|against|avoid|suggests?|suggested|recommend|e\.g\.|i\.e\."
    r"|nicht|kein|mit|oder|pas|de|avec|ou|utiliser|con|usar|не|или|через|команду|использовать)$",
    r"(?:can|could|to|not|never|\w++n't|please|just) comment$",
)
_HYPOTHETICAL = _any_of(
    r"options?|choices|alternatives?|alternatively|ways?|either|or|otherwise|examples?|e\.g\.|syntax|usage|commands?",
    r"if|could|would|might|(?:you|we|one|maintainers?|someone|anyone) (?:can|may|should|needs?|ha(?:ve|s) to)",
    r"run|type|typed|use|try|tried|comment|commented|post|posted|wrote|said|says|asked|suggest\w*+|propos\w++",
    rf"do{_NOT}|never|avoid|to (?:override|dismiss|skip|bypass)",
    r"optionen|möglichkeiten|oder|nicht|schrieb|ou|opciones|opções|варианты?|или|можно|пишет",
)
_ALTERNATIVE = re.compile(r"\W*+(?:or|alternatively|oder|ou|или|或者?)\b", re.I)
_NUMBERED_OPTION = re.compile(r"(?:option|alternative|plan) \w\W*+", re.I)
_CONDITION = _any_of("if|unless|when|otherwise|either")
_LIST_ITEM = re.compile(r"\s*+(?:[-*+•]|\w[.)])\s")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s++|(?<=[。！？])|\n(?=[A-ZА-Я])")
_CLAUSE_BREAK = re.compile(rf"[,;:，(]\s*+|\s{DASH}++\s")
_QUOTATION = re.compile(r'"[^"\n]*+"|“[^“”\n]*+”|`[^`\n]*+`|\([^()\n]*+\)|https?://\S*[^\s?]')
_ENDED = re.compile(r"(?:[^\w\s,，/]|\d)$")


def is_talk(typed: str, reason: str, command: str) -> bool:
    """Whether what follows a command asks about it, refuses it or goes on to describe it.

    `typed` is the command's line up to the reason.
    """
    if re.search("[?？]", typed + reason[:1]):
        return True
    if command == "dispute":  # its reason is an argument, in any form, and a judge weighs it
        return False
    paragraph = re.split(r"\n\s*\n", reason[:READ_CHARACTERS].replace("’", "'"))[0]
    if _PLACEHOLDER.match(paragraph):
        return True
    sentences = [
        " ".join(each.split()) for each in _SENTENCE_BREAK.split(_QUOTATION.sub("…", paragraph)) if each.strip()
    ]
    if not sentences:
        return False
    if command == "answer":  # to a decision's question, so it may well be "No"
        return _is_question(sentences)
    first = sentences[0].rstrip(".!。！")
    if _REFUSAL.fullmatch(paragraph.strip("().! ")) or _ASKS_WITHOUT_A_MARK.match(first):
        return True
    if _REFUSAL.fullmatch(first) or _DISOWNED.search(first) or _is_question(sentences):
        return True
    if command == "override" and _REFUSAL.fullmatch(_CLAUSE_BREAK.split(first)[0]):
        return True
    # A colon or a capital starts a sentence of its own.
    continues = not typed.rstrip().endswith((":", "：")) and (first.isupper() or not first[:1].isupper())
    return continues and _has_command_as_subject(first, command)


def asks_to_choose(lines: list[str]) -> bool:
    """Whether a comment goes on to ask which of its commands to use, or to say whose they are."""
    return any(_ASKS_TO_CHOOSE.search(line[:READ_CHARACTERS]) for line in lines)


def is_mentioned(above: list[str], line: str, below: list[str]) -> bool:
    """Whether the prose around a command makes it part of a sentence, an example or one of several options."""
    following = next((each for each in below if each.strip()), "")
    if _ALTERNATIVE.match(following):
        return True
    before = next((each for each in reversed(above) if each.strip()), "")
    if not before or before.lstrip().startswith(">"):
        return False
    if _LIST_ITEM.match(before) and line.startswith("  "):
        return True
    text = before.strip()[-READ_CHARACTERS:].replace("’", "'").strip("*_# ")
    sentence = _SENTENCE_BREAK.split(text)[-1]
    if _ASKS_FOR_LEAVE.search(sentence) or _DISOWNED.search(sentence.rstrip(".!:")):
        return True
    if _ALTERNATIVE.fullmatch(sentence.rstrip(",:. ")) or _NUMBERED_OPTION.fullmatch(sentence):
        return True
    if sentence.endswith((":", "：")) or before.startswith("#"):
        return _HYPOTHETICAL.search(sentence) is not None
    return bool(above[-1].strip()) and _runs_on(text, sentence, line)


def _runs_on(line: str, last_sentence: str, next_line: str) -> bool:
    """Whether the line stops in the middle of a sentence. Many people end a short one with no full stop."""
    if _UNFINISHED.search(last_sentence):
        return True
    if _ENDED.search(line):
        return False
    # Whoever ends the next line with a full stop would have ended this one too.
    punctuates = next_line.rstrip().endswith(".") and len(last_sentence.split()) > 4
    return punctuates or len(line) in WRAPPED_WIDTHS or _CONDITION.match(last_sentence) is not None


def _is_question(sentences: list[str]) -> bool:
    """A reason may hold a question if it also states something: "Why wait? The fix ships on Monday"."""
    if any(map(_ASKS_FOR_LEAVE.search, sentences)) and any(map(_asks, sentences)):
        return True
    if not _asks(sentences[0]):
        return False
    if any(sentence.lower().startswith("yes") for sentence in sentences[1:2]):
        return False
    if _QUESTION_WORD.match(sentences[0]):
        return all(map(_asks, sentences))
    later_clauses = _CLAUSE_BREAK.split(sentences[0])[1:]
    return not any(map(_QUESTION_WORD.match, later_clauses))


def _asks(sentence: str) -> bool:
    return re.search(r"[?？][^\w]*+$", sentence[-20:]) is not None


def _has_command_as_subject(words: str, command: str) -> bool:
    if _TALK.match(words) or _TALK_WITHOUT_SPACES.match(words):
        return True
    if command == "decide":
        return _AGAINST_AN_OPTION.match(words) is not None
    return command != "dismiss" and _TALK_OF_A_BARE_COMMAND.match(words) is not None
