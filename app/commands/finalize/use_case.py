"""Checks a diff against a plan. Models point at code; code checks their quotes and gives the result."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from app.commands.finalize.checklist import Basis, Item, checklist
from app.commands.finalize.diffs import Diff, Evidence, Piece, Skip
from app.commands.finalize.verifier import Departure, Look, Seen, Sighted, Verifier, allowance
from app.deliberation.looking.cost import inquiry_cost
from app.deliberation.looking.lookups import Explorer
from app.deliberation.looking.turns import NO_LOOKING, Allowance
from app.deliberation.panel import Panel, Refused, together
from app.deliberation.plan_context import describe_project
from app.ledger.plans import CodeCheck
from app.llm import count_tokens

ANSWER_TOKENS = 4_000
EXCERPT_LINES = 40
PATH_LIKE = re.compile(r"[\w./-]+")
FAILING = ("failure", "timed_out", "action_required", "startup_failure")
State = Literal["met", "not met", "needs a live check", "not checked"]
STRONGEST_FIRST: tuple[Seen, ...] = ("broken", "met", "hidden", "partly", "live", "absent")


@dataclass(frozen=True)
class Checked:
    item: Item
    state: State
    reason: str
    evidence: Evidence | None
    unproven: bool = False  # its state was given on a quote that is not in the code
    hidden: Sequence[str] = ()  # the files that it needs, and that config keeps from models


@dataclass(frozen=True)
class Audit:
    plans: list[str]
    reviewed: bool
    items: list[Checked]
    departures: list[Departure]
    skipped: dict[str, Skip]
    parts: int
    ci: dict[str, str | None]  # the conclusion of each other check on the commit
    code: CodeCheck  # how much was read beyond the diff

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


async def audit(panel: Panel, basis: Basis, diff: Diff, ci: Mapping[str, str | None]) -> Audit:
    parts = diff.parts()
    _refuse_what_cannot_be_read(panel, basis, diff, parts)
    material = panel.compose(
        {
            "plans": {document.path: document.text for document in basis.documents},
            "project": describe_project(panel),
            "hidden-changes": "The change also touches files that are hidden from you." if diff.hidden else None,
        }
    )
    verifier = Verifier(panel, basis, material, Explorer(panel.repository), _affordable_looking(panel, material, parts))
    items = {f"I{number}": item for number, item in enumerate(await checklist(panel, basis), 1)}
    if not items:
        raise Refused("The plan asks nothing of the code. Give it acceptance criteria.")
    looks = await together(
        verifier.verify(items, part, f"{number} of {len(parts)}") for number, part in enumerate(parts, 1)
    )
    sightings = {key: [look.items[key] for look in looks] for key in items}
    if scattered := {key: items[key] for key in items if _is_scattered(sightings[key])}:
        joint = await verifier.verify(scattered, _excerpts(looks, list(scattered)), "excerpts from all parts")
        sightings |= {key: [joint.items[key]] for key in scattered}
    hidden = _hidden_files(panel, diff)
    departures = {(each.plan_quote, each.evidence): each for look in looks for each in look.departures}
    return Audit(
        plans=[document.path for document in basis.documents],
        reviewed=basis.reviewed,
        items=[_checked(item, sightings[key], _named(panel, item, hidden), diff.hidden) for key, item in items.items()],
        departures=list(departures.values()),
        skipped=diff.skipped,
        parts=len(parts),
        ci=dict(ci),
        code=verifier.explorer.code_check(),
    )


def _refuse_what_cannot_be_read(panel: Panel, basis: Basis, diff: Diff, parts: list[list[Piece]]) -> None:
    for document in basis.documents:
        panel.require_visible(document.path)
    if not parts and diff.hidden:
        raise Refused("There is no code to check: config `hide` keeps the changed code from the models.")
    if not parts:
        raise Refused("There is no code to check: nothing readable has changed besides the plan.")


def _affordable_looking(panel: Panel, material: str, parts: list[list[Piece]]) -> Allowance:
    """Reading the diff comes first. Raises Refused if even that costs too much."""
    sizes = [count_tokens(material) + sum(count_tokens(piece.text) for piece in part) for part in parts]

    def cost(looking: Allowance) -> float:
        return sum(inquiry_cost(panel, "verifier", size, looking, ANSWER_TOKENS) for size in sizes)

    panel.afford(cost(NO_LOOKING), "Checking this diff", "Split the change.")
    wanted = allowance(panel, len(parts))
    return wanted if cost(wanted) <= panel.limit_usd else NO_LOOKING


def _is_scattered(sightings: list[Sighted]) -> bool:
    proved = [each for each in sightings if each.evidence]
    halves = {each.evidence for each in proved if each.sighting.state == "partly"}
    return len(halves) > 1 and not any(each.sighting.state in ("met", "broken") for each in proved)


def _excerpts(looks: Sequence[Look], keys: list[str]) -> list[Piece]:
    excerpts = [
        piece.around(evidence.line, EXCERPT_LINES)
        for look in looks
        for evidence in dict.fromkeys(look.items[key].evidence for key in keys)
        for piece in look.pieces
        if evidence and piece.path == evidence.path
    ]
    return [piece for piece in excerpts if piece.lines]


def _hidden_files(panel: Panel, diff: Diff) -> list[str]:
    in_tree = filter(panel.config.is_hidden, panel.repository.sizes) if panel.config.hide else ()
    return sorted({*diff.hidden, *in_tree})


def _named(panel: Panel, item: Item, hidden: Sequence[str]) -> list[str]:
    """The hidden files that an item names, or whose folder it names. A name that fits a visible file means that."""
    words = [word.rstrip(".") for word in PATH_LIKE.findall(item.text)]
    names = {word.removeprefix("./").strip("/") for word in words if "/" in word or "." in word}
    named: set[str] = set()
    for name in names:
        fitting = [path for path in hidden if _fits(name, path)]
        if fitting and not any(_fits(name, path) for path in panel.repository.paths):
            named.update(fitting)
    return sorted(named)


def _fits(name: str, path: str) -> bool:
    return f"/{name}/" in f"/{path}/"


def _checked(item: Item, sightings: list[Sighted], named: Sequence[str], changed: Sequence[str]) -> Checked:
    """`named` are the hidden files that the item names, and `changed` those that the diff touches."""
    best = min(sightings, key=lambda each: (STRONGEST_FIRST.index(each.sighting.state), each.evidence is None))
    seen = best.sighting
    if _turns_on_hidden_files(seen.state, named, changed):
        return Checked(item, "not checked", seen.reason, None, hidden=named or changed)
    if seen.state == "live":
        return Checked(item, "needs a live check", seen.reason, best.evidence)
    state: State = "met" if seen.state == "met" and best.evidence else "not met"
    return Checked(item, state, seen.reason, best.evidence, best.unproven)


def _turns_on_hidden_files(seen: Seen, named: Sequence[str], changed: Sequence[str]) -> bool:
    if seen == "hidden":
        return bool(named or changed)
    if seen in ("absent", "partly"):  # work is still missing from a file that the change leaves alone
        return not set(named).isdisjoint(changed)
    return seen != "broken" and bool(named)
