"""Reads the value that stands at some place in a text, in quotes or not."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from app.privacy.labels import Judge
from app.privacy.rules import SecretSpan
from app.privacy.values import Literalness

_QUOTED = re.compile(
    r"""(?:[bru@NE]|\*\*)?(?:
        \"\"\"([^"\n]{1,4000}+)\"\"\" | '''([^'\n]{1,4000}+)'''
      | "((?:[^"\\\n]|\\.){0,4000}+)" | '((?:[^'\\\n]|\\.|''){0,4000}+)' | \\"([^"\\\n]{0,4000}+)\\"
      | `([^`\n]{0,4000}+)` | “([^”\n]{0,200}+)” | ‘([^’\n]{0,200}+)’ | «([^»\n]{0,200}+)»
      | &quot;([^&\n]{0,200}+)&quot;
    )""",
    re.VERBOSE,
)
# A comma, semicolon or ampersand ends the value only where another field or a space follows.
_BARE = re.compile(
    r"""(?:\*\*(?=\w))?((?:[^\s"'`\\,;&<\u3000-\u9fff\uff00-\uffef]|[,;&](?![\w .]{1,30}[=:]|[\s"'`\\]|$)"""
    r"|<(?!/|br))"
    r"{1,4000}+)"
)
_CLOSING_PUNCTUATION = ".)]}|*?:"


class LiteralValue(NamedTuple):
    start: int
    text: str
    quote: str  # the mark that closes it, if any

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_string(self) -> bool:
        """Backticks do not count: Markdown puts names and keywords in them too."""
        return self.quote not in ("", "`")


def value_at(text: str, offset: int) -> LiteralValue | None:
    if quoted := _QUOTED.match(text, offset):
        group = quoted.lastindex or 0
        return LiteralValue(quoted.start(group), quoted[group], quoted[0][-1])
    if bare := _BARE.match(text, offset):
        return LiteralValue(bare.start(1), bare[1].rstrip(_CLOSING_PUNCTUATION), "")
    return None


def secret_at(text: str, offset: int, judge: Judge, unquoted: Literalness) -> Iterator[SecretSpan]:
    """Yields the value at the offset if it is a secret. `unquoted` is how to take one that is not in quotes."""
    value = value_at(text, offset)
    if value and judge(value.text, Literalness.LITERAL if value.is_string else unquoted):
        yield SecretSpan(value.start, value.end, "credential")
