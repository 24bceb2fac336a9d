"""Whether an argument points to anything that earlier hearings did not have."""

import re

from app.deliberation.looking.places import places_in
from app.ledger.findings import Hearing

_FILE = re.compile(r"\w\w\.[a-z][a-z0-9]{0,9}$", re.I)
_QUOTED = re.compile(r'`([^`]++)`|["“«„]([^"“”«»„]{15,}+)["”»“]|^ *+> ?(.{15,})', re.M)


def points_to_something_new(argument: str, hearings: list[Hearing]) -> bool:
    """Whether it names a file or a line, or quotes a name or a passage, that none of the hearings mentioned."""
    said = _plain(" ".join(f"{hearing.argument} {hearing.reason}" for hearing in hearings))
    files = [each for each in places_in(argument) if _FILE.search(each.path)]
    places = [each.path.rpartition("/")[2] + (f":{each.lines}" if each.lines else "") for each in files]
    quotes = ["".join(groups) for groups in _QUOTED.findall(argument)]
    return any(_plain(each) not in said for each in (*places, *quotes))


def repeats(argument: str, hearings: list[Hearing]) -> bool:
    return any(_plain(argument) in _plain(hearing.argument) for hearing in hearings)


def _plain(text: str) -> str:
    """The words alone, so that case, punctuation and the way of writing a line's number make no difference."""
    return " ".join(re.findall(r"\w++", re.sub(r"#L(?=\d)", ":", text).lower()))
