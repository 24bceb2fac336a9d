"""One set of terms for a plan whose files fall under different config rules."""

from collections.abc import Sequence

from app.ledger.reviews import MODES, Terms

_GATES = ("advisory", "fail", "strict")
_INLINE = ("none", "blockers", "findings")


def strictest(terms: Sequence[Terms]) -> Terms:
    """Terms that ask as much as each of these, so that a lax rule for one file cannot cover its siblings."""
    return Terms(
        mode=max((each.mode for each in terms), key=MODES.index),
        roles=_every_role([each.roles for each in terms]),
        gate=max((each.gate for each in terms), key=_GATES.index),
        inline=max((each.inline for each in terms), key=_INLINE.index),
    )


def _every_role(lists: Sequence[tuple[str, ...]]) -> tuple[str, ...]:
    """Seats whomever one list seats. Plain names replace the automatic panel only if every list does so."""
    all_replace = all(any(spec[0] not in "+-" for spec in specs) for specs in lists)
    merged = []
    for spec in (spec for specs in lists for spec in specs):
        if not spec.startswith("-"):
            merged.append(spec if all_replace else f"+{spec.removeprefix('+')}")
        elif all(spec in specs for specs in lists):
            merged.append(spec)
    return tuple(dict.fromkeys(merged))
