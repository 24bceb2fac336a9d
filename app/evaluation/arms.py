"""The ways to review a plan that are compared. None is given the key."""

from typing import Literal

from pydantic import BaseModel, Field

from app.deliberation.answers import Point
from app.deliberation.case import Order
from app.deliberation.desk import Desk
from app.deliberation.review import open_case, review
from app.evaluation.results import Arm, Shown, Stage, Trial
from app.ledger import gate, lineage
from app.ledger.findings import Finding
from app.ledger.ledger import Address, Ledger
from app.ledger.plans import Plan, Terms
from app.plans import Document
from handlers.requests import Repo

NOWHERE = Address(repo=Repo(id=0, name="", installation=0, default_branch=""), number=0)


class PlainReview(BaseModel):
    findings: list[Point] = Field(description="The most important first.")
    verdict: Literal["pass", "block"]


async def single_prompt(desk: Desk, document: Document, stage: Stage) -> Trial:
    answer = await desk.ask("baseline", PlainReview, desk.compose({"plan": document.text}))
    stopped = answer.verdict == "block"
    findings = [
        Shown(
            blocker=stopped and point.severity == "critical",
            **point.model_dump(include={"severity", "title", "failure", "quote"}),
        )
        for point in answer.findings
    ]
    return Trial(arm="single", stage=stage, verdict="FAIL" if stopped else "PASS", stopped=stopped, findings=findings)


class Branch:
    """A pull request with one plan and no GitHub: each push is reviewed in the light of the ones before."""

    def __init__(self, arm: Arm, path: str, terms: Terms) -> None:
        # Config may not soften the gate that is being measured.
        terms = terms.model_copy(update={"gate": "fail", "mode": "lite" if arm == "lite" else terms.mode})
        self._arm, self._plan = arm, Plan(path=path, version="", terms=terms)
        self._ledger = Ledger(address=NOWHERE)
        self._ledger.plans[path] = self._plan
        self._texts: dict[str, Document] = {}

    async def push(self, desk: Desk, document: Document, stage: Stage) -> Trial:
        ledger, plan = self._ledger, self._plan
        before = {finding.uid for finding in plan.blockers}
        stopped_before = plan.reviewed and self._stopped
        self._texts[document.digest] = document
        lineage.follow(ledger, plan, document)
        case = await open_case(document, plan, ledger.decisions_on(plan), Order(), self._earlier_text)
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
        return gate.plan_conclusion(self._ledger, self._plan) not in ("success", "neutral")

    async def _earlier_text(self, version: str) -> Document | None:
        return self._texts.get(version)


def _shown(finding: Finding) -> Shown:
    return Shown(
        blocker=finding.blocker,
        quote=finding.anchor.quote if finding.anchor else "",
        **finding.model_dump(include={"severity", "title", "failure", "roles"}),
    )
