"""Puts a plan's checklist to each part of a diff. Models point at code; code checks their quotes and rules."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from app.commands.finalize.basis import Basis
from app.commands.finalize.checklist import checklist
from app.commands.finalize.diffs import Diff, FilePatch
from app.commands.finalize.verifier import Assessment, ClaimedState, VerifiedPart, Verifier, allowance
from app.deliberation.looking.cost import inquiry_cost
from app.deliberation.looking.lookups import Explorer
from app.deliberation.looking.turns import NO_LOOKING, Allowance
from app.deliberation.panel import Panel, Refused, together
from app.deliberation.plan_context import describe_project
from app.ledger.finalize_result import CheckedItem, Departure, ItemState, Requirement
from app.ledger.reviews import CodeCheck
from app.llm import count_tokens

ANSWER_TOKENS = 4_000
EXCERPT_LINES = 40
PATH_LIKE = re.compile(r"[\w./-]+")
STRONGEST_FIRST: tuple[ClaimedState, ...] = ("broken", "met", "hidden", "partly", "live", "absent")


@dataclass(frozen=True)
class Audit:
    items: list[CheckedItem]
    departures: list[Departure]
    parts: int
    code: CodeCheck


async def audit(panel: Panel, basis: Basis, diff: Diff) -> Audit:
    parts = diff.parts()
    _require_code(diff)
    material = panel.compose(
        {
            "plans": {document.path: document.text for document in basis.documents},
            "project": describe_project(panel),
            "hidden-changes": "The change also touches files that are hidden from you." if diff.hidden else None,
        }
    )
    looking = _affordable_looking(panel, material, parts)
    verifier = Verifier(panel, basis, material, Explorer(panel.repository), looking)
    items = {f"I{number}": item for number, item in enumerate(await checklist(panel, basis), 1)}
    if not items:
        raise Refused("The plan asks nothing of the code. Give it acceptance criteria.")
    verified_parts = await together(
        verifier.verify(items, part, f"{number} of {len(parts)}") for number, part in enumerate(parts, 1)
    )
    assessments = await _across_parts(verifier, items, verified_parts)
    hidden = _hidden_files(panel, diff)
    checked = [
        _checked(item, assessments[key], _named(panel, item, hidden), diff.hidden) for key, item in items.items()
    ]
    departures = {(each.plan_quote, each.evidence): each for verified in verified_parts for each in verified.departures}
    return Audit(checked, list(departures.values()), len(parts), verifier.explorer.code_check())


async def _across_parts(
    verifier: Verifier, items: dict[str, Requirement], verified_parts: Sequence[VerifiedPart]
) -> dict[str, list[Assessment]]:
    """What the parts say of each item. One whose code is spread over several is asked about again, on excerpts."""
    assessments = {key: [verified.items[key] for verified in verified_parts] for key in items}
    if scattered := {key: items[key] for key in items if _is_scattered(assessments[key])}:
        joint = await verifier.verify(scattered, _excerpts(verified_parts, list(scattered)), "excerpts from all parts")
        assessments |= {key: [joint.items[key]] for key in scattered}
    return assessments


def _require_code(diff: Diff) -> None:
    if not diff.files and diff.hidden:
        raise Refused("There is no code to check: config `hide` keeps the changed code from the models.")
    if not diff.files:
        raise Refused("There is no code to check: nothing readable has changed besides the plan.")


def _affordable_looking(panel: Panel, material: str, parts: list[list[FilePatch]]) -> Allowance:
    """How much searching the money allows after reading the diff. Raises Refused if the diff alone costs too much."""
    sizes = [count_tokens(material) + sum(count_tokens(patch.text) for patch in part) for part in parts]

    def cost(looking: Allowance) -> float:
        return sum(inquiry_cost(panel, "verifier", size, looking, ANSWER_TOKENS) for size in sizes)

    panel.afford(cost(NO_LOOKING), "Checking this diff", "Split the change.")
    wanted = allowance(panel, len(parts))
    return wanted if cost(wanted) <= panel.limit_usd else NO_LOOKING


def _is_scattered(assessments: list[Assessment]) -> bool:
    """Whether several parts each meet some of an item, and none settles it."""
    proved = [each for each in assessments if each.evidence]
    halves = {each.evidence for each in proved if each.claim.state == "partly"}
    return len(halves) > 1 and not any(each.claim.state in ("met", "broken") for each in proved)


def _excerpts(verified_parts: Sequence[VerifiedPart], keys: list[str]) -> list[FilePatch]:
    excerpts = [
        patch.around(evidence.line, EXCERPT_LINES)
        for verified in verified_parts
        for evidence in dict.fromkeys(verified.items[key].evidence for key in keys)
        for patch in verified.patches
        if evidence and patch.path == evidence.path
    ]
    return [patch for patch in excerpts if patch.lines]


def _hidden_files(panel: Panel, diff: Diff) -> list[str]:
    in_tree = filter(panel.config.is_hidden, panel.repository.sizes) if panel.config.hide else ()
    return sorted({*diff.hidden, *in_tree})


def _named(panel: Panel, item: Requirement, hidden: Sequence[str]) -> list[str]:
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


def _checked(
    item: Requirement, assessments: list[Assessment], named: Sequence[str], changed: Sequence[str]
) -> CheckedItem:
    """Rules on an item. `named` are the hidden files that it names, and `changed` those that the diff touches."""
    best = min(assessments, key=lambda each: (STRONGEST_FIRST.index(each.claim.state), each.evidence is None))
    claim = best.claim
    if _turns_on_hidden_files(claim.state, named, changed):
        return CheckedItem(item, "not checked", claim.reason, None, hidden=named or changed)
    if claim.state == "live":
        return CheckedItem(item, "needs a live check", claim.reason, best.evidence)
    state: ItemState = "met" if claim.state == "met" and best.evidence else "not met"
    return CheckedItem(item, state, claim.reason, best.evidence, best.unproven)


def _turns_on_hidden_files(claimed: ClaimedState, named: Sequence[str], changed: Sequence[str]) -> bool:
    if claimed == "hidden":
        return bool(named or changed)
    if claimed in ("absent", "partly"):  # work is still missing from a file that the change leaves alone
        return not set(named).isdisjoint(changed)
    return claimed != "broken" and bool(named)
