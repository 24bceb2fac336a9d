"""Random-looking values on a line that speaks of a secret, whatever the syntax between the two."""

import re
from collections.abc import Iterator

import re2

from app.privacy.labels import SECRET_WORDS, speaks_of_a_secret
from app.privacy.randomness import is_random, spells_a_word
from app.privacy.rules import CasedText, PrivacyRule, SecretSpan
from app.privacy.values import Literalness, is_generated, is_key

# Names seldom put a letter after a digit, or two capitals or a lone letter in mid-word.
_SWITCH = r"(?:[0-9][A-Za-z]|[a-z][A-Z][A-Z0-9]|[A-Z][a-z][A-Z0-9])"
_BELOW_A_COLON = r"(?::\s+(?:```\w*\s+)?\S*)?"
_LINE = re2.compile(rf"(?m)^.*(?:(?i:{SECRET_WORDS}).*{_BELOW_A_COLON}{_SWITCH}|{_SWITCH}.*(?i:{SECRET_WORDS})).*")
_LITERAL = re.compile(
    r"""(["'`])(?P<quoted>[^\s"'`\\]{10,100}+)\1
      | (?<![^\s=:,>(|])(?P<bare>[\w!@#$%^&*+~?-]{10,100}+={0,2}+)(?=[.,;)]?(?:\s|$)|</|[,|"'])""",
    re.VERBOSE,
)
_PUBLIC_LABEL = re.compile(
    r"(?:(?<![a-z])(?:k?id|arn|etag|ssh-\w+)|_id|hash|digest|sum|commit|nonce|salt|version|name|fingerprint"
    r"|integrity)s?\W{1,6}\Z|\b(?:sha\d+|h1):\Z|://\S*\Z",
    re.IGNORECASE,
)
_ID_OR_PATH = re.compile(r"[a-z]{2,}+[_/:-]|[./#]|\$[\w-]{1,16}\$|(?i:abcdef)")
_REACH = 100


def _random_literals(text: CasedText) -> Iterator[SecretSpan]:
    for match in _LINE.finditer(text.exact):
        line = match.span()
        for literal in _LITERAL.finditer(text.exact, *line):
            start, end = literal.span(literal.lastgroup or 0)
            if not _is_drawn(text.exact[start:end]):
                continue
            before = text.exact[max(line[0], start - _REACH) : start]
            after = text.exact[end : min(line[1], end + _REACH)]
            if speaks_of_a_secret(f"{before} {after}") and not _PUBLIC_LABEL.search(before):
                yield SecretSpan(start, end, "credential")


def _is_drawn(value: str) -> bool:
    """Hashes and most ids are written in one case, or begin with their kind."""
    if value in (value.lower(), value.upper()) or _ID_OR_PATH.match(value):
        return False
    if spells_a_word(value, 5):
        return False
    return is_generated(value) or (is_random(value) and is_key(value, Literalness.LITERAL))


RULES = [PrivacyRule(SECRET_WORDS, _random_literals)]
