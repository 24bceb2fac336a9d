"""What a rule finds."""

from typing import Literal, NamedTuple

Kind = Literal["private", "credential", "email", "tax_id", "host", "name"]


class Span(NamedTuple):
    start: int
    end: int
    kind: Kind
