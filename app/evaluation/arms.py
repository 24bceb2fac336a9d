"""The ways to review a plan that are compared. None is given the key."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from app.commands.review.case import ReviewOptions
from app.commands.review.use_case import open_case, review
from app.deliberation.answers import ProposedFinding
from app.deliberation.looking.lookups import Explorer
from app.deliberation.looking.turns import NO_LOOKING, Allowance, Inquiry, Looking
from app.deliberation.panel import Panel
from app.deliberation.proof import cite
from app.evaluation.results import Arm, ShownFinding, Stage, Trial
from app.ledger import gate
from app.ledger.findings import Citation, Finding
from app.ledger.local_ledger import LocalLedger
from app.ledger.reviews import Terms
from app.plans import Document

UNHURRIED = Allowance(turns=20, room=60_000)


class PlainReview(Looking):
    findings: list[ProposedFinding] = Field(description="The most important first.")
    verdict: Literal["pass", "block"]


async def agent(panel: Panel, document: Document, stage: Stage) -> Trial:
    """A coding agent with a checkout: one top-tier model in a loop over the same lookups, with a plain prompt."""
    panel = replace(panel, roles={**panel.roles, "charter": panel.roles["plain-charter"]})
    explorer = Explorer(panel.repository, document.paths)
    inquiry = Inquiry(panel, explorer, UNHURRIED if panel.repository.paths else NO_LOOKING)
    material = panel.compose({"plan": document.text, "project": panel.repository.facts})
    answer = await inquiry.ask("agent", PlainReview, material, cache=True)
    stopped = answer.verdict == "block"
    findings = [
        ShownFinding(
            blocker=stopped and point.severity == "critical",
            proof=_places(await cite(explorer, point.proof)),
            **point.model_dump(include={"severity", "title", "failure", "quote"}),
        )
        for point in answer.findings
    ]
    return Trial(arm="agent", stage=stage, verdict="FAIL" if stopped else "PASS", stopped=stopped, findings=findings)


class SimulatedPull:
    """A pull request with one plan and no GitHub: each push is reviewed in the light of the ones before."""

    def __init__(self, arm: Arm, terms: Terms) -> None:
        # Config may not soften the gate that is being measured.
        self._terms = terms.model_copy(update={"gate": "fail", "mode": "lite" if arm == "lite" else terms.mode})
        self._arm = arm
        self._local_ledger = LocalLedger()

    async def push(self, panel: Panel, document: Document, stage: Stage) -> Trial:
        ledger = self._local_ledger.ledger
        stopped_before = self._stopped
        plan = self._local_ledger.move_to(document, self._terms)
        before = {finding.uid for finding in plan.blockers}
        case = await open_case(
            document, plan, ledger.decisions, ReviewOptions(), self._local_ledger.reader(document, panel.privacy)
        )
        ledger.record(plan, await review(panel, case), stage)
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
        return gate.conclusion(self._local_ledger.ledger) not in ("success", "neutral")


def _shown(finding: Finding) -> ShownFinding:
    return ShownFinding(
        blocker=finding.blocker,
        quote=finding.anchor.quote if finding.anchor else "",
        proof=_places(finding.citations),
        **finding.model_dump(include={"severity", "title", "failure", "roles"}),
    )


def _places(citations: list[Citation]) -> list[str]:
    return [each.place for each in citations]
