"""Secrets that a setting falls back on when a variable of any name is not set, as in `password: ${PG:-…}`."""

import re
from collections.abc import Iterator

from app.privacy.labels import Judge, judge_for
from app.privacy.literals import secret_at
from app.privacy.rules import CasedText, PrivacyRule, SecretSpan
from app.privacy.values import Literalness, is_password

_REACH = 160
_SHELL_DEFAULT = re.compile(
    r"\$\{(?P<variable>[\w.]{1,60}+)(?::[-=]?|[-=])(?![?+]|\d{1,3}[:}])(?P<value>[^\s{}]{1,200}+)\}"
)
_CODE_DEFAULT = re.compile(
    r"""(?:env|\.values\.)[^\n,;|?]{0,60}?"""
    r"""(?:(?:\|\||\?\?|\?:|[ ]or|\|[ ]?default[ (])[ ]?|(?<=\(["'])\w{1,60}+["'],[ ]?)(?=["'])"""
)
# A label, its sign, and whatever opens the expression that reads the variable.
_SETTING = re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]{1,60}+)["']?\]?[ ]?(?::=|=>|[:=])[ ]*+["']?(?:<%=|\{\{-?)?[ ]?[\w.$:]{0,30}+\Z"""
)
_URL_LOGIN = re.compile(r"://[^\s/@]{0,100}:\Z")


def _judge_at(text: str, offset: int) -> Judge | None:
    """What judges the setting whose value starts about here, or None if it is no secret."""
    before = text[max(0, offset - _REACH) : offset]
    if _URL_LOGIN.search(before):
        return is_password
    setting = _SETTING.search(before)
    return judge_for(setting["name"]) if setting else None


def _shell_defaults(text: CasedText) -> Iterator[SecretSpan]:
    for match in _SHELL_DEFAULT.finditer(text.exact):
        judge = _judge_at(text.exact, match.start()) or judge_for(match["variable"])
        if judge and judge(match["value"], Literalness.LITERAL):
            yield SecretSpan(*match.span("value"), "credential")


def _code_defaults(text: CasedText) -> Iterator[SecretSpan]:
    for match in _CODE_DEFAULT.finditer(text.lower):
        if judge := _judge_at(text.exact, match.start()):
            yield from secret_at(text.exact, match.end(), judge, Literalness.LITERAL)


RULES = [
    PrivacyRule(r"\$\{[\w.]+[-:=]", _shell_defaults),
    PrivacyRule(r"""(?:env|\.values\.).*(?:\|\||\?[?:]| or|default|["'],) ?\(?["']""", _code_defaults),
]
