"""The challenger raises points against a plan, and code checks their quotes."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from app.deliberation.answers import Proofs, ProposedFinding
from app.deliberation.evidence import check_quotes
from app.deliberation.looking.turns import Looking
from app.deliberation.panel import Panel, Sections
from app.deliberation.plan_context import PlanContext
from app.ledger.decisions import PRIORITIES, Priority
from app.ledger.findings import Finding
from app.llm import InvalidAnswer

ROLE = "challenger"
MOST_POINTS = 12


class Objection(BaseModel):
    quote: str = Field(description="One sentence or clause of the plan, copied exactly.")
    reason: str = Field(description="The concrete case in which the plan goes wrong, in at most 3 sentences.")
    title: str = Field(description="The point as a statement, in at most 12 words.")
    affects: str = Field(description="Who or what is harmed, and how badly, in one sentence.")
    alternative: str = Field(description="What to do instead, in at most 2 sentences.")
    cost: str = Field(description="What the alternative costs. Empty if unknown.")
    category: Literal["logic", "scenario", "over-engineering", "order"]
    priority: Priority
    basis: Literal["plan", "code", "guess"] = Field(description=ProposedFinding.model_fields["basis"].description)
    proof: Proofs
    missing: str = Field(description=ProposedFinding.model_fields["missing"].description)


class Attack(Looking):
    points: list[Objection]


@dataclass(frozen=True)
class CheckedPoint:
    point: Objection
    finding: Finding  # holds those of the point's quotes that were found


@dataclass(frozen=True)
class AttackResult:
    points: list[CheckedPoint]  # from high priority to low
    unquoted: int  # how many were dropped because their quote is not in the plan


async def attack_plan(panel: Panel, plan_context: PlanContext, background: Sections) -> AttackResult:
    """The points that have their evidence. The challenger gets one more chance to prove a high-priority one."""
    inquiry = plan_context.inquiry(panel, plan_context.thorough)
    attack = await inquiry.ask(ROLE, Attack, plan_context.briefing, background, check=_check_length)
    checked = await _quoted_points(panel, plan_context, attack)

    to_prove = [each.point.title for each in checked if each.finding.unproved and each.point.priority == "high"]
    if to_prove and panel.repository.searchable and panel.repository.has_code:
        if attack.lookups:
            inquiry.add({"lookups": await inquiry.look_up(attack.lookups)})
        sections = {**background, "your-last-answer": attack.said, "prove-or-drop": to_prove}
        attack = await inquiry.ask(ROLE, Attack, plan_context.briefing, sections, check=_check_length)
        checked = await _quoted_points(panel, plan_context, attack)

    proved = [each for each in checked if not each.finding.unproved]
    plan_context.explorer.coverage.unproved += len(checked) - len(proved)
    return AttackResult(proved, unquoted=len(attack.points) - len(checked))


def _check_length(attack: Attack) -> None:
    if len(attack.points) > MOST_POINTS:
        raise InvalidAnswer("There are too many points. Keep the eight that matter most.")


async def _quoted_points(panel: Panel, plan_context: PlanContext, attack: Attack) -> list[CheckedPoint]:
    """Drop the points that do not quote the plan, unless their priority is high."""
    points = sorted(attack.points, key=lambda point: PRIORITIES.index(point.priority))
    findings = await check_quotes(panel, plan_context, [(ROLE, _as_review_point(point)) for point in points])
    checked = [CheckedPoint(point, finding) for point, finding in zip(points, findings, strict=True)]
    return [each for each in checked if each.finding.anchor or each.point.priority == "high"]


def _as_review_point(point: Objection) -> ProposedFinding:
    return ProposedFinding(
        quote=point.quote,
        failure=point.reason,
        title=point.title,
        fix=point.alternative,
        severity="critical" if point.priority == "high" else "warning",
        kind="design",
        basis=point.basis,
        proof=point.proof,
        missing=point.missing,
    )
