"""Tax and national identity numbers."""

import re
from collections.abc import Iterator

from app.privacy.rules import WORD_START, CasedText, PrivacyRule, SecretSpan

_AT_WORD_START = re.compile(WORD_START)
_SSN_TAIL = re.compile(r"-(?<=\d{3}-)(?<![\w-]\d{3}-)(?<!000-|666-)(?!00)\d\d-(?!0000)\d{4}(?![\w-])", re.ASCII)
_LABEL = (
    r"(?:ssn|ein|itin|tin|inn|vat|ust-?idnr|tax(?:payer)?[ _-]?(?:id|number)|инн|огрн(?:ип)?|снилс"
    r"|身份证号?码?|统一社会信用代码|纳税人识别号|税号)(?:[ _-]?(?:id|number|no|reg))?"
    r"""[\s\\"'`*.:=#№：是为(-]{0,8}(?:is )?"""
)
_LABELLED = re.compile(_LABEL + r"((?:[a-z]{2,3} ?)?\d(?:[0-9a-z-]| (?=\d{2})){6,20}[0-9a-z])(?![0-9a-z])")


def _social_security_numbers(text: CasedText) -> Iterator[SecretSpan]:
    for match in _SSN_TAIL.finditer(text.lower):
        yield SecretSpan(match.start() - 3, match.end(), "tax_id")


def _labelled_numbers(text: CasedText) -> Iterator[SecretSpan]:
    for match in _LABELLED.finditer(text.lower):
        is_date = re.match(r"(?:[a-z]+ )?\d{4}-\d\d-\d\d", match[1])
        if _AT_WORD_START.match(text.lower, match.start()) and sum(map(str.isdigit, match[1])) >= 8 and not is_date:
            yield SecretSpan(*match.span(1), "tax_id")


RULES = [
    PrivacyRule(r"\d{3}-\d\d-\d{4}", _social_security_numbers),
    PrivacyRule(_LABEL + r"(?:[a-z]{2,3} ?)?\d[0-9a-z -]{7}", _labelled_numbers),
]
