"""Tells the comments that plainly need no answer, so that no model has to read them."""

import re

from handlers.mentions import MENTION

# A comment that is made of these alone asks nothing and argues nothing. Where one starts another, the longer is first.
_PLEASANTRY = (
    r"(?:many )?(?:thanks|thank you)(?: a lot| so much| very much| all)?|thx|ty|cheers|ok|okay|ack|noted|got it|on it"
    r"|(?:all )?(?:done|fixed|addressed|resolved|updated|pushed)(?: it| now)?(?: in [0-9a-f]{7,40})?"
    r"|will (?:do|fix)(?: it| this)?|(?:good|great|nice|fair)(?: catch| point| enough)?|cool|agreed?|makes sense"
    r"|lgtm|sgtm|yes|yep|yeah|sure|right|true|1"
    r"|danke|vielen dank|erledigt|behoben|stimmt|merci(?: beaucoup)?|corrigé|(?:muchas )?gracias|hecho|listo|vale"
    r"|obrigad[oa]|feito|grazie|fatto|спасибо(?: большое)?|готово|(?:ис|по)правил[аи]?|сделано|поняла?|принято"
    r"|согласен|согласна|ок|да|хорошо|谢谢|多谢|好的|收到|已修复|已修改|明白了?"
    r"|ありがとう(?:ございます)?|了解(?:です)?|修正しました|감사합니다"
)
_PLEASANTRIES = re.compile(rf"(?:(?:{_PLEASANTRY}) )*+")
_NOT_WORDS = re.compile(rf"{MENTION}|:[a-z0-9_+-]++:", re.I)  # mentions, and emoji by name
# What follows a name that is the subject of its sentence, or a decorator in code.
_SPOKEN_OF = re.compile(
    r"\(|\.\w|['’]s\b| (?:already|annotation|decorator|on|said|told|wrote|confirmed|[a-z]++(?<=[^isu]s)(?<!thanks)"
    r"(?<!pls)(?<!thoughts)|is|isn't|doesn't)\b(?! (?:you|your|this|that|it|there|we)\b[^.]*[?？])"
)


def unquoted_text(text: str) -> str:
    """The text without the lines that it quotes."""
    return "\n".join(line for line in text.split("\n") if not line.lstrip().startswith(">")).strip()


def has_question_mark(text: str) -> bool:
    return re.search(r"[?？؟❓❔](?![\w&=])|[？❓❔]", unquoted_text(text)) is not None


def is_only_a_mention(text: str) -> bool:
    return re.fullmatch(rf"{MENTION}[\s.,:!?^👆]*+", text.strip(), re.I) is not None


def is_small_talk(text: str) -> bool:
    """Whether it is thanks, "done", a thumb or the like, and no more."""
    words = re.findall(r"\w++", _NOT_WORDS.sub(" ", unquoted_text(text)).lower())
    return not has_question_mark(text) and _PLEASANTRIES.fullmatch(" ".join([*words, ""])) is not None


def opens_with_an_address(text: str) -> bool:
    """Whether it starts by speaking to someone. "@dana says so" and "@Transactional is set" speak of them."""
    words = unquoted_text(text)
    mention = re.match(MENTION, words, re.I)
    return mention is not None and not _SPOKEN_OF.match(words, mention.end())


def asks_one_addressee(text: str) -> bool:
    """Whether it is a question that opens with a name, and mentions nobody else."""
    logins = {login.lower() for login in re.findall(MENTION, unquoted_text(text), re.I)}
    return len(logins) == 1 and opens_with_an_address(text) and has_question_mark(text)
