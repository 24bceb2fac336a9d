"""What a rule is given and what it finds, and how the rules that a text needs are picked."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

import re2

Kind = Literal["private", "credential", "email", "tax_id", "host", "name"]

# A word also starts after an escape such as \n, because logs and prompts hold JSON.
WORD_START = r"(?:(?<![A-Za-z0-9])(?<!\\(?=[nrtu]))|(?<=\\[nrt])|(?<=\\u[0-9a-f]{4}))"


class SecretSpan(NamedTuple):
    """A stretch of text to withhold."""

    start: int
    end: int
    kind: Kind


class CasedText(NamedTuple):
    """A text and its lower case, with the same offsets."""

    exact: str
    lower: str

    @classmethod
    def of(cls, text: str) -> "CasedText":
        # Only the dotted capital I would grow.
        return cls(text, text.replace("İ", "i").lower())


class PrivacyRule(NamedTuple):
    trigger: str  # an RE2 pattern that the lower case of a text must hold for the rule to find anything
    find: Callable[[CasedText], Iterable[SecretSpan]]


class PrivacyRules:
    """Looks for every trigger in one pass, and runs only the rules whose trigger is there."""

    def __init__(self, rules: list[PrivacyRule]) -> None:
        self._rules = rules
        self._triggers = re2.Set.SearchSet()
        for rule in rules:
            self._triggers.Add(rule.trigger)
        self._triggers.Compile()

    def find(self, text: CasedText) -> Iterator[SecretSpan]:
        for index in sorted(self._triggers.Match(text.lower) or ()):
            yield from self._rules[index].find(text)
