"""The author answers each of the challenger's points: it accepts it, rejects it or leaves it to people."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from app.commands.challenge.attack import CheckedPoint, Objection
from app.deliberation.answers import Proof, Proofs, ProposedDecision, RestsOnCode, require_each_once
from app.deliberation.claims import UNQUOTED, ask_with_proof, quoted
from app.deliberation.looking.turns import Looking
from app.deliberation.panel import Panel, Sections
from app.deliberation.plan_context import PlanContext
from app.deliberation.writing import Rewrite
from app.ledger.decisions import Decision
from app.ledger.findings import Citation, Finding
from app.llm import InvalidAnswer
from app.plans import Anchor, Document, Edit


class Response(BaseModel):
    id: str
    reason: str = Field(description="One or two sentences.")
    outcome: Literal["accept", "reject", "escalate"]
    rests_on_code: RestsOnCode
    proof: Proofs
    edits: list[Rewrite] = Field(description="For accept. Otherwise empty.")
    incompatible: str = Field(description="For a reject that is a conflict: what cannot both be had. Otherwise empty.")
    advice: str = Field(description="For a conflict: what the team should do or check. Otherwise empty.")
    decision: list[ProposedDecision] = Field(description="For escalate, exactly one. Otherwise empty.")


class Defence(Looking):
    responses: list[Response] = Field(description="One for each point.")


@dataclass(frozen=True)
class Exchange:
    """One point and the author's response to it."""

    point: Objection
    finding: Finding  # holds those of the point's quotes that were found
    response: Response
    rebuttal: list[Citation]  # the code on which a rejection rests
    decision: Decision | None = None  # for a point that is escalated

    @property
    def anchor(self) -> Anchor | None:
        return self.finding.anchor

    @property
    def unproved(self) -> bool:
        """Whether the author rejected the point because of code that it could not quote."""
        return _needs_proof(self.response) and not self.rebuttal

    @property
    def answer(self) -> str:
        return UNQUOTED if self.unproved else self.response.reason

    @property
    def edits(self) -> list[Edit]:
        return [rewrite.edit for rewrite in self.response.edits] if self.response.outcome == "accept" else []

    @property
    def conflict(self) -> bool:
        """Whether the point was rejected, and people should still see it."""
        if self.response.outcome != "reject":
            return False
        return self.point.priority == "high" or bool(self.response.incompatible.strip()) or self.unproved

    @property
    def conflict_details(self) -> dict[str, str]:
        """What people are told of a conflict, by its name in the JSON output."""
        return {
            "background": self.point.reason,
            "author": self.answer,
            "incompatible": self.response.incompatible or "unknown",
            "impact": self.point.affects or "unknown",
            "advice": self.response.advice or self.point.alternative,
        }


async def defend_plan(
    panel: Panel, plan_context: PlanContext, background: Sections, points: Sequence[CheckedPoint]
) -> list[Exchange]:
    """Have the author answer every point. To save cost, it starts from only the code that the points quote."""
    if not points:
        return []
    by_id = {f"P{number}": each for number, each in enumerate(points, 1)}
    inquiry = plan_context.inquiry(panel, plan_context.focused, briefed=False)
    await inquiry.read_cited(each.finding for each in points)
    defence, rebuttals = await ask_with_proof(
        inquiry,
        "author",
        Defence,
        plan_context.material,
        {**background, "points": {key: _shown_to_author(each) for key, each in by_id.items()}},
        check=lambda answer: _check_defence(answer, by_id, plan_context.document),
        proofs=_proofs_to_check,
    )
    responses = {response.id: response for response in defence.responses}
    return [Exchange(each.point, each.finding, responses[key], rebuttals.get(key, [])) for key, each in by_id.items()]


def _shown_to_author(checked: CheckedPoint) -> dict[str, object]:
    finding = checked.finding
    return checked.point.model_dump() | {
        "quote": finding.anchor.quote if finding.anchor else "(its quote is not in the plan)",
        "proof": [quoted(citation) for citation in finding.citations],
        "missing": finding.missing,
    }


def _needs_proof(response: Response) -> bool:
    return response.outcome == "reject" and (response.rests_on_code or bool(response.proof))


def _proofs_to_check(defence: Defence) -> dict[str, list[Proof]]:
    return {response.id: response.proof for response in defence.responses if _needs_proof(response)}


def _check_defence(defence: Defence, points: Mapping[str, CheckedPoint], document: Document) -> None:
    require_each_once((response.id for response in defence.responses), points)
    for response in defence.responses:
        if response.outcome == "accept":
            found = (next(document.finder.exact(rewrite.quote), None) for rewrite in response.edits)
            if not (response.edits and all(found)):
                raise InvalidAnswer(f"{response.id} is accepted, so it needs edits that quote the plan exactly.")
        elif response.outcome == "reject":
            if not response.reason.strip():
                raise InvalidAnswer(f"{response.id} is rejected, so it needs a reason.")
        elif len(response.decision) == 1:
            response.decision[0].check()
        else:
            raise InvalidAnswer(f"{response.id} is escalated, so it needs exactly one decision.")
