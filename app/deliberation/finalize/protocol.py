"""Checks a diff against a plan. Models point at code; code checks their quotes and gives the result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from app.deliberation.desk import Desk, Refused, together
from app.deliberation.finalize.checklist import Basis, Item, checklist
from app.deliberation.finalize.diffs import Diff, Evidence, Piece, Skip
from app.llm import InvalidAnswer, count_tokens
from app.privacy import Filtered

ANSWER_TOKENS = 4_000
EXCERPT_LINES = 40
FAILING = ("failure", "timed_out", "action_required", "startup_failure")
State = Literal["met", "not met", "needs a live check"]
Seen = Literal["absent", "met", "partly", "broken", "live"]
STRONGEST_FIRST: tuple[Seen, ...] = ("broken", "met", "partly", "live", "absent")


class Sighting(BaseModel):
    id: str
    reason: str = Field(description="One sentence. Unless it is met: what to add, change or try.")
    state: Seen
    path: str
    quote: str = Field(description="One to three adjacent lines of the diff, exactly, without their signs. Or empty.")
    removed: bool = Field(description="Whether the quote is of deleted lines, because the item asks for a removal.")


class Deviation(BaseModel):
    plan_quote: str = Field(description="What the plan says, copied exactly.")
    path: str
    quote: str = Field(description="The added code that does otherwise, copied exactly.")
    what: str = Field(description="The difference and its effect, in at most 2 sentences.")
    serious: bool = Field(description="Whether it defeats a goal of the plan or crosses one of its boundaries.")


class Verification(BaseModel):
    items: list[Sighting]
    departures: list[Deviation]


@dataclass(frozen=True)
class Checked:
    item: Item
    state: State
    reason: str
    evidence: Evidence | None
    unproven: bool  # it was called met on a quote that is not in the diff


@dataclass(frozen=True)
class Departure:
    what: str
    plan_quote: str
    evidence: Evidence
    serious: bool


@dataclass(frozen=True)
class Audit:
    plans: list[str]
    reviewed: bool
    items: list[Checked]
    departures: list[Departure]
    skipped: dict[str, Skip]
    parts: int
    ci: dict[str, str | None]  # the conclusion of each other check on the commit

    def having(self, state: State) -> list[Checked]:
        return [each for each in self.items if each.state == state]

    @property
    def failing(self) -> list[str]:
        return [name for name, conclusion in self.ci.items() if conclusion in FAILING]

    @property
    def unfinished(self) -> list[str]:
        return [name for name, conclusion in self.ci.items() if conclusion in (None, "cancelled", "stale")]

    @property
    def unread(self) -> list[str]:
        return [path for path, why in self.skipped.items() if why == "too large"]

    @property
    def result(self) -> Literal["SHIP", "FIX-FIRST"]:
        departed = any(each.serious for each in self.departures)
        return "FIX-FIRST" if self.having("not met") or departed or self.failing or self.unread else "SHIP"


@dataclass(frozen=True)
class _Look:
    """What the verifier saw in one part of the diff."""

    pieces: Sequence[Piece]
    answer: Verification

    def find(self, path: str, quote: str, *, removed: bool = False) -> Evidence | None:
        named_first = sorted(self.pieces, key=lambda piece: piece.path != path)
        return next(filter(None, (piece.find(quote, removed=removed) for piece in named_first)), None)

    def on(self, key: str) -> tuple[Sighting, Evidence | None]:
        seen = next(each for each in self.answer.items if each.id == key)
        return seen, self.find(seen.path, seen.quote, removed=seen.removed)


async def audit(desk: Desk, basis: Basis, diff: Diff, ci: Mapping[str, str | None]) -> Audit:
    parts = diff.parts()
    if not parts:
        raise Refused("There is no code to check: nothing readable has changed besides the plan.")
    plans = desk.compose({"plans": {document.path: document.text for document in basis.documents}})
    _refuse_if_too_dear(desk, plans, parts)
    items = {f"I{number}": item for number, item in enumerate(await checklist(desk, basis), 1)}
    if not items:
        raise Refused("The plan asks nothing of the code. Give it acceptance criteria.")
    looks = await together(
        _verify(desk, plans, items, part, f"{number} of {len(parts)}") for number, part in enumerate(parts, 1)
    )
    sightings = {key: [look.on(key) for look in looks] for key in items}
    if scattered := {key: items[key] for key in items if _is_scattered(sightings[key])}:
        joint = await _verify(desk, plans, scattered, _excerpts(looks, list(scattered)), "excerpts from all parts")
        sightings |= {key: [joint.on(key)] for key in scattered}
    return Audit(
        plans=[document.path for document in basis.documents],
        reviewed=basis.reviewed,
        items=[_checked(item, sightings[key]) for key, item in items.items()],
        departures=[departure for look in looks for departure in _departures(basis, look)],
        skipped=diff.skipped,
        parts=len(parts),
        ci=dict(ci),
    )


def _refuse_if_too_dear(desk: Desk, plans: str, parts: list[list[Piece]]) -> None:
    sizes = [count_tokens(plans) + sum(count_tokens(piece.text) for piece in part) for part in parts]
    cost = sum(desk.models.estimate(desk.roles["verifier"].tier, size, ANSWER_TOKENS) for size in sizes)
    desk.afford(cost, "Checking this diff", "Split the change.")


async def _verify(desk: Desk, plans: Filtered, items: dict[str, Item], pieces: Sequence[Piece], part: str) -> _Look:
    def check(answer: Verification) -> None:
        if missing := [key for key in items if all(each.id != key for each in answer.items)]:
            raise InvalidAnswer(f"These items have no answer: {', '.join(missing)}.")

    sections = {
        "items": {key: item.text for key, item in items.items()},
        "part": part,
        "diff": Filtered("\n\n".join(piece.text for piece in pieces)),
    }
    look = _Look(pieces, await desk.ask("verifier", Verification, plans, sections, check=check))
    # One more chance, and no more: the item then counts as not met, which an invalid answer would not say.
    if lost := {key: seen.quote for key in items for seen, found in [look.on(key)] if _unproven(seen, found)}:
        again = {**sections, "quotes-not-found": lost}
        return _Look(pieces, await desk.ask("verifier", Verification, plans, again, check=check))
    return look


def _unproven(seen: Sighting, evidence: Evidence | None) -> bool:
    return seen.state == "met" and evidence is None


def _is_scattered(sightings: list[tuple[Sighting, Evidence | None]]) -> bool:
    states = [seen.state for seen, evidence in sightings if evidence]
    return states.count("partly") > 1 and not {"met", "broken"} & set(states)


def _excerpts(looks: Sequence[_Look], keys: list[str]) -> list[Piece]:
    excerpts = [
        piece.around(evidence.line, EXCERPT_LINES)
        for look in looks
        for evidence in dict.fromkeys(look.on(key)[1] for key in keys)
        for piece in look.pieces
        if evidence and piece.path == evidence.path
    ]
    return [piece for piece in excerpts if piece.lines]


def _checked(item: Item, sightings: list[tuple[Sighting, Evidence | None]]) -> Checked:
    seen, evidence = min(sightings, key=lambda each: (STRONGEST_FIRST.index(each[0].state), each[1] is None))
    if seen.state == "live":
        return Checked(item, "needs a live check", seen.reason, evidence, unproven=False)
    state: State = "met" if seen.state == "met" and evidence else "not met"
    return Checked(item, state, seen.reason, evidence, _unproven(seen, evidence))


def _departures(basis: Basis, look: _Look) -> list[Departure]:
    """Those with both quotes found."""
    found = []
    for each in look.answer.departures:
        anchor = next(filter(None, (document.find(each.plan_quote) for document in basis.documents)), None)
        evidence = look.find(each.path, each.quote) or look.find(each.path, each.quote, removed=True)
        if anchor and evidence:
            found.append(Departure(each.what, anchor.quote, evidence, each.serious))
    return found
