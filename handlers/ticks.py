"""The options that an edit or a reply picks."""

import re
from typing import NamedTuple

from handlers.arguments import DASH, latin
from handlers.mail import OwnWords
from handlers.markdown import quote_depths, split_lines
from handlers.signatures import is_name, without_courtesies

MARKER = "<!-- plan-panel:"

_TICKED_OPTION = re.compile(r"^- \[[xX]\] \*\*([A-Z])\.\*\*", re.M)
_BOX_STATE = re.compile(r"^( *+- )\[[xX]\]", re.M)

_DECISION = r"(?<![a-z0-9])D(?P<decision>[0-9]{1,6})(?![a-z0-9])"
_BEFORE_LETTER = rf"(?:{_DECISION}(?:[\s:：.,=*`]|{DASH})*+)?(?:(?:option|вариант|选项|方案|选)\s*+)?[*`(]*+"
_BARE_PICK = re.compile(
    rf"[*`]*+{_BEFORE_LETTER}(?P<letter>[A-D])[*`).!。！]*+(?:,? (?:please|thanks|thank you)[.!]?)?".replace(
        "вариант", latin("вариант")
    ),
    re.I,
)
# The letter must stand apart, or "- [x] A test was added" would pick A.
_TICKED_LINE = re.compile(
    rf"[\s>]*+(?:[-*+]\s*+)?(?P<box>\[\s*+[xх]\s*+\])\s*+{_BEFORE_LETTER}(?P<letter>[A-D])"
    rf"(?P<after>\.\*\*|[*`).:,。]++(?!\S)|\s*+$|\s++(?:{DASH}|\(|because\b))".replace("вариант", latin("вариант")),
    re.I,
)
_NAMED = re.compile(_DECISION, re.I)
_TITLE = re.compile(rf"(?:\s*+>\s*+(?:{MARKER}|(?:#|\*\*).*?)|[\s>#]*+(?=D[0-9]++ · )){_DECISION}", re.I)


class BoxChange(NamedTuple):
    ticked: tuple[str, ...]
    unticked: tuple[str, ...]
    tampered: bool


class Pick(NamedTuple):
    decision: str | None
    letters: tuple[str, ...]


def ticked_options(body: str) -> set[str]:
    """The letters that are ticked in a comment of ours."""
    return set(_TICKED_OPTION.findall(body))


def read_edit(old: str | None, new: str) -> BoxChange:
    """The difference that one edit made to a comment of ours."""
    if old is None:
        return BoxChange((), (), tampered=True)
    old, new = ("\n".join(split_lines(body)).rstrip() for body in (old, new))  # GitHub trims the end on saving
    before = ticked_options(old)
    after = ticked_options(new)
    tampered = _BOX_STATE.sub(r"\1[ ]", old) != _BOX_STATE.sub(r"\1[ ]", new)
    return BoxChange(tuple(sorted(after - before)), tuple(sorted(before - after)), tampered)


def read_reply(own: OwnWords) -> Pick:
    """The options that a new comment picks. The writer's own words count before what they quote."""
    lines = own.lines[: own.certain]
    unquoted = [line for line in lines if not line.lstrip().startswith(">")]
    # The comment that is being answered says which decision is meant, even from a mail's history.
    titles = {match["decision"] for line in own.whole if (match := _TITLE.match(line))}
    named = titles or set(_NAMED.findall("\n".join(unquoted)))
    if bare := _BARE_PICK.fullmatch(latin("\n".join(without_courtesies(unquoted)))):
        picks = [bare]
    else:
        picks = _ticked_lines(lines)
    decisions = {pick["decision"] for pick in picks if pick["decision"]} or named
    decision = f"D{int(decisions.pop())}" if len(decisions) == 1 else None
    return Pick(decision, tuple(sorted({pick["letter"].upper() for pick in picks})))


def is_unclear_pick(own: OwnWords) -> bool:
    """Whether a letter stands above a name and more words, which may be a signature or a second thought."""
    lines = without_courtesies([line for line in own.lines if not line.lstrip().startswith(">")])
    return len(lines) > 1 and _BARE_PICK.fullmatch(latin(lines[0])) is not None and is_name(lines[1])


def _ticked_lines(lines: list[str]) -> list[re.Match[str]]:
    ticks = {
        index: tick for index, line in enumerate(lines) if "[" in line and (tick := _TICKED_LINE.match(latin(line)))
    }
    depths = quote_depths(lines, {index: tick.start("box") for index, tick in ticks.items()})
    own = [ticks[index] for index, depth in depths.items() if depth == 0]
    # In a quote only our own form of an option counts: quoting a colleague's "- [x] B" picks nothing.
    return own or [ticks[index] for index, depth in depths.items() if depth == 1 and ticks[index]["after"] == ".**"]
