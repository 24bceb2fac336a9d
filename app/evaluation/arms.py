"""The ways to review a plan that are compared. None is given the key."""

from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field

from app.deliberation.answers import Point
from app.deliberation.desk import Desk
from app.deliberation.review.case import Order
from app.deliberation.review.protocol import open_case, review
from app.evaluation.results import Arm, Shown, Stage, Trial
from app.ledger import gate
from app.ledger.findings import Finding
from app.ledger.notebook import Notebook
from app.ledger.plans import Terms
from app.plans import Document


class PlainReview(BaseModel):
    findings: list[Point] = Field(description="The most important first.")
    verdict: Literal["pass", "block"]


async def single_prompt(arm: Arm, desk: Desk, document: Document, stage: Stage) -> Trial:
    """`single` is a plain prompt. `briefed` is the same under the panel's charter, to show what that alone is worth."""
    if arm == "single":
        desk = replace(desk, roles={**desk.roles, "charter": desk.roles["plain-charter"]})
    answer = await desk.ask("baseline", PlainReview, desk.compose({"plan": document.text}))
    stopped = answer.verdict == "block"
    findings = [
        Shown(
            blocker=stopped and point.severity == "critical",
            **point.model_dump(include={"severity", "title", "failure", "quote"}),
        )
        for point in answer.findings
    ]
    return Trial(arm=arm, stage=stage, verdict="FAIL" if stopped else "PASS", stopped=stopped, findings=findings)


class Branch:
    """A pull request with one plan and no GitHub: each push is reviewed in the light of the ones before."""

    def __init__(self, arm: Arm, terms: Terms) -> None:
        # Config may not soften the gate that is being measured.
        self._terms = terms.model_copy(update={"gate": "fail", "mode": "lite" if arm == "lite" else terms.mode})
        self._arm, self._notebook = arm, Notebook()

    async def push(self, desk: Desk, document: Document, stage: Stage) -> Trial:
        ledger, stopped_before = self._notebook.ledger, self._stopped
        plan = self._notebook.turn_to(document, self._terms)
        before = {finding.uid for finding in plan.blockers}
        case = await open_case(document, plan, ledger.decisions, Order(), self._notebook.reader(document, desk.privacy))
        ledger.record(plan, await review(desk, case), stage)
        return Trial(
            arm=self._arm,
            stage=stage,
            verdict=gate.plan_verdict(ledger, plan),
            stopped=self._stopped,
            stopped_before=stopped_before,
            findings=[_shown(finding) for finding in plan.open_findings],
            blockers_before=len(before),
            blockers_closed=len(before - {finding.uid for finding in plan.open_findings}),
        )

    @property
    def _stopped(self) -> bool:
        return gate.conclusion(self._notebook.ledger) not in ("success", "neutral")


def _shown(finding: Finding) -> Shown:
    return Shown(
        blocker=finding.blocker,
        quote=finding.anchor.quote if finding.anchor else "",
        **finding.model_dump(include={"severity", "title", "failure", "roles"}),
    )
