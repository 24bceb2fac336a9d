"""Tells the comments that plainly need no answer, so that no model has to read them."""

import re

from handlers.mentions import MENTION

# A comment that is made of these words alone asks nothing and argues nothing.
_PLEASANTRIES = re.compile(
    r"thanks?|thx|ty|you|a|lot|many|much|so|very|cheers|ok|okay|k|ack|noted|done|fixed|addressed|resolved|updated"
    r"|pushed|in|now|will|do|fix|on|it|got|good|great|nice|cool|catch|point|fair|enough|agreed?|makes|sense|lgtm|sgtm"
    r"|yes|yep|yeah|sure|right|true|and|all|[0-9a-f]{7,40}|1"
    r"|danke|vielen|dank|erledigt|behoben|stimmt|merci|beaucoup|fait|corrigé|gracias|muchas|hecho|listo|vale"
    r"|obrigad[oa]|feito|grazie|fatto|спасибо|большое|готово|исправил[аи]?|поправил[аи]?|сделано|понял[а]?|принято"
    r"|согласен|согласна|ок|да|хорошо|谢谢|多谢|好的|收到|已修复|已修改|明白了?|ありがとう(?:ございます)?|了解(?:です)?"
    r"|修正しました|감사합니다"
)
_NOT_WORDS = re.compile(rf"{MENTION}|:[a-z0-9_+-]++:", re.I)  # mentions, and emoji by name


def unquoted_text(text: str) -> str:
    """The text without the lines that it quotes."""
    return "\n".join(line for line in text.split("\n") if not line.lstrip().startswith(">")).strip()


def has_question_mark(text: str) -> bool:
    return re.search(r"[?？؟❓❔](?![\w&=])|[？❓❔]", unquoted_text(text)) is not None


def is_only_a_mention(text: str) -> bool:
    return re.fullmatch(rf"{MENTION}[\s.,:!?]*+", text.strip(), re.I) is not None


def is_small_talk(text: str) -> bool:
    """Whether it is thanks, "done", a thumb or the like, and no more."""
    words = re.findall(r"\w++", _NOT_WORDS.sub(" ", unquoted_text(text)).lower())
    return not has_question_mark(text) and all(map(_PLEASANTRIES.fullmatch, words))


def opens_with_a_mention(text: str) -> bool:
    return re.match(MENTION, unquoted_text(text), re.I) is not None
