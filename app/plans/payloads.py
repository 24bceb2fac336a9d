"""Takes out the base64 of embedded pictures and files, which no reviewer can read."""

import re

_SHORTEST = 100  # anything shorter may be an example that the plan talks about
_DIGIT = r"[A-Za-z0-9+/=%_-]"
_NEXT_LINE = r"[ \t]*+\r?\n[ \t]*+"
# A wrapped payload goes on for as long as whole lines are base64, and then up to its closing bracket or quote.
_DATA_URL = re.compile(
    rf"""
    (?P<head> data: [\w/+.-]{{0,100}}+ (?:;(?!base64,)[\w=.+%-]{{1,100}}+){{0,5}} ;base64, ) \ ?
    (?P<payload>
        {_DIGIT}*+
        (?: {_NEXT_LINE} (?=[+/=]*+[A-Za-z0-9]) {_DIGIT}{{40,}}+ (?=[ \t\r]*+(?:\n|\Z)) )*+
        (?: {_NEXT_LINE} {_DIGIT}++ (?=[)"'>]) )?
    )
    """,
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)


def without_payloads(text: str) -> str:
    """Cuts each `data:` URL short. Every line keeps its number."""
    return _DATA_URL.sub(_cut, text)


def _cut(url: re.Match[str]) -> str:
    payload = url["payload"]
    if len(payload) < _SHORTEST:
        return url[0]
    return url["head"] + "..." + "\n" * payload.count("\n")
