"""The versions that a draft went through, which of them is kept, and the files that its run keeps."""

from dataclasses import dataclass, field
from typing import Literal

from app.deliberation.task import Questions
from app.deliberation.writing import WrittenPlan
from app.ledger import gate
from app.ledger.decisions import Decision
from app.ledger.findings import Citation, Finding
from app.ledger.gate import Verdict
from app.ledger.ledger import Ledger
from app.ledger.local_ledger import LocalLedger
from app.ledger.plans import Plan
from app.ledger.reviews import CodeCheck
from app.plans import Document
from app.rendering.render import render

TOP_ACTIONS = 5

StopReason = Literal["pass", "ceiling", "criticals_rose", "uncertain", "unchanged", "revisions", "interrupted"]


@dataclass(frozen=True)
class HandledFinding:
    """What the reviser did about one finding, and why."""

    finding: Finding
    outcome: Literal["applied", "rejected", "deferred"]
    reason: str
    citations: list[Citation]  # the code on which a rejection rests


@dataclass
class DraftVersion:
    """One text of the plan. Each has a ledger of its own, so that an earlier version can be the one that is kept."""

    number: int
    document: Document
    local_ledger: LocalLedger
    handled: list[HandledFinding] = field(default_factory=list)
    review_artifacts: dict[str, str] = field(default_factory=dict)

    @property
    def ledger(self) -> Ledger:
        return self.local_ledger.ledger

    @property
    def plan(self) -> Plan:
        return self.ledger.plans[self.document.path]

    @property
    def verdict(self) -> Verdict:
        return gate.plan_verdict(self.ledger, self.plan)

    @property
    def actions(self) -> list[Finding]:
        """The findings that the reviser must answer."""
        return [finding for finding in self.plan.open_findings if finding.severity != "suggestion"]

    @property
    def criticals(self) -> int:
        return len([finding for finding in self.actions if finding.severity == "critical"])

    @property
    def uncertain(self) -> bool:
        """Whether the judge could not tell if the plan would work."""
        return self.verdict == Verdict.UNCERTAIN and self.plan.review is not None and self.plan.review.uncertain

    @property
    def artifacts(self) -> dict[str, str]:
        return {"plan.md": self.document.text, **self.review_artifacts}

    def followed_by(self, document: Document) -> "DraftVersion":
        local_ledger = self.local_ledger.model_copy(deep=True)
        local_ledger.move_to(document, self.plan.terms)
        return DraftVersion(self.number + 1, document, local_ledger)


@dataclass(frozen=True)
class DraftResult:
    written: WrittenPlan
    versions: list[DraftVersion]
    stop: StopReason
    problem: str = ""  # what interrupted it

    @property
    def reviewed(self) -> list[DraftVersion]:
        return [version for version in self.versions if version.plan.reviewed]

    @property
    def kept(self) -> DraftVersion:
        return best_version(self.versions)

    @property
    def code(self) -> CodeCheck:
        """What the planner checked, with what the review of the kept version did."""
        review = self.kept.plan.review
        return self.written.code.plus(review.code) if review and review.code else self.written.code

    @property
    def converged(self) -> bool:
        return self.stop in ("pass", "ceiling")

    @property
    def top_actions(self) -> list[Finding]:
        return self.kept.actions[:TOP_ACTIONS]

    @property
    def decisions(self) -> list[Decision]:
        return self.kept.ledger.open_decisions

    @property
    def questions(self) -> Questions | None:
        """What the judge needs to know, if that is why the draft stopped."""
        review = self.versions[-1].plan.review
        if self.stop == "uncertain" and review and review.questions:
            return Questions(self.written.task, review.questions)
        return None

    def artifacts(self) -> dict[str, str]:
        """The run's files, by name."""
        files = (self.questions or self.written.task).artifacts()
        files["review.md"] = f"{render('draft', 'report', self)}\n"
        files |= self.kept.artifacts
        for version in self.versions:
            files |= {f"v{version.number}/{name}": text for name, text in version.artifacts.items()}
        return files


def best_version(versions: list[DraftVersion]) -> DraftVersion:
    """The reviewed version with the fewest blockers, then the fewest criticals. Of equals, the later one."""

    def rank(version: DraftVersion) -> tuple[int, int, bool, int]:
        return len(version.plan.blockers), version.criticals, version.verdict != Verdict.PASS, -version.number

    reviewed = [version for version in versions if version.plan.reviewed]
    return min(reviewed or versions, key=rank)
