"""A review's result outside the App: its exit status and its JSON."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from app.archive import RunRecord
from app.ledger import gate
from app.ledger.decisions import OWN_ANSWER, Choice, Decision
from app.ledger.findings import Citation, Finding
from app.ledger.gate import Verdict
from app.ledger.ledger import Ledger
from app.ledger.local_ledger import LocalLedger
from app.ledger.plans import Plan
from app.llm.agent import ANSWERED_BY_AGENT
from app.local import terminal
from app.local.quotes import citation_json
from app.plans import Anchor
from app.publish.report import Report

WORST_STATUS_FIRST = (terminal.FAILED, terminal.UNSETTLED, terminal.PASSED)
DECISION_FIELDS = {"id", "question", "options", "recommended", "priority"}
REVIEW_FIELDS = {"mode", "seats", "summary", "confidence", "questions", "conflicts", "gaps", "consensus"}
REVIEW_FIELDS |= {"read", "unread", "unread_diagrams", "code", "idle_patterns", "substitutions"}


@dataclass(frozen=True)
class DisputeResult:
    finding: str
    ruling: Literal["withdrawn", "stands", "not heard"]
    reason: str
    citations: Sequence[Citation] = ()


@dataclass(frozen=True)
class PlanResult:
    name: str
    local_ledger: LocalLedger
    plan: Plan
    record: RunRecord | None = None  # a plan that was left waiting, or could not be read, has no run
    folder: Path | None = None
    failure: str = ""
    gated: bool = False  # config `gate` sets the exit status, as it does for a pull request
    disputes: Sequence[DisputeResult] = ()

    @property
    def ledger(self) -> Ledger:
        return self.local_ledger.ledger

    def file_of(self, anchor: Anchor | None) -> str:
        return file_as_named(self.name, self.plan.path, self.plan.file_of(anchor))

    @property
    def verdict(self) -> Verdict:
        return gate.plan_verdict(self.ledger, self.plan)

    @property
    def headline(self) -> str:
        """What the App's check would have for a title."""
        return Report(self.ledger).title

    @property
    def reviewed_by_agent(self) -> bool:
        review = self.plan.review
        return review is not None and self.plan.reviewed and ANSWERED_BY_AGENT in review.substitutions

    @property
    def choices(self) -> list[tuple[Decision, Choice]]:
        return [(decision, choice) for decision in self.ledger.decisions if (choice := decision.choice)]

    @property
    def status(self) -> int:
        """The exit status that this plan calls for."""
        if self.gated and self.plan.terms.gate == "advisory":
            return terminal.PASSED
        strictly_failed = self.gated and gate.plan_conclusion(self.ledger, self.plan) == "failure"
        if self.verdict == Verdict.FAIL or strictly_failed:
            return terminal.FAILED
        # As in the App, a lesser finding that could not be asked about again holds no merge.
        review_stands = self.gated and self.plan.reviewed and not self.plan.up_to_date
        failed = self.failure and not review_stands
        return terminal.UNSETTLED if failed or self._is_unsettled else terminal.PASSED

    @property
    def _is_unsettled(self) -> bool:
        passing = self.verdict in (Verdict.PASS, Verdict.NEEDS_WORK)
        return not passing or gate.held_by_decision(self.ledger, self.plan)


def file_as_named(name: str, plan_path: str, file: str) -> str:
    """One of a plan's files, by a path that starts where `name`, the user's own for the plan, does."""
    return name if file == plan_path else os.path.normpath(Path(name, os.path.relpath(file, plan_path)))


def exit_status(results: Sequence[PlanResult]) -> int:
    return min((result.status for result in results), key=WORST_STATUS_FIRST.index, default=terminal.PASSED)


def finding_json(result: PlanResult, finding: Finding) -> dict[str, object]:
    anchor = finding.anchor
    sources = [citation_json(citation) for citation in finding.citations]
    placed = None if finding.displaced else anchor
    return {
        **finding.model_dump(include={"id", "severity", "kind", "title", "failure", "fix", "roles", "status"}),
        "blocker": finding.blocker,
        "waiver": finding.waiver and finding.waiver.model_dump(include={"who", "why"}),
        "quote": anchor and anchor.quote,
        "path": result.file_of(anchor),
        "line": placed and placed.line,
        "end_line": placed and placed.end_line,
        "source": sources[0] if sources else None,
        "sources": sources,
        "mended_by": [citation_json(citation) for citation in finding.mended_by],
        "missing": finding.missing or None,
    }


def results_json(results: Sequence[PlanResult]) -> dict[str, object]:
    return {
        "verdict": gate.worst(result.verdict for result in results),
        "plans": [_plan_json(result) for result in results],
        "answered_by": _answered_by(results),
        "cost_usd": round(sum(result.record.cost_usd for result in results if result.record), 6),
    }


def _answered_by(results: Sequence[PlanResult]) -> str | None:
    """The agent, if any of the results rests on its answers, in this run or in an earlier one."""
    calls = [call for result in results if result.record for call in result.record.calls]
    if any(result.reviewed_by_agent for result in results):
        return "agent"
    return terminal.answered_by(calls) or ("api" if any(result.plan.review for result in results) else None)


def _plan_json(result: PlanResult) -> dict[str, object]:
    plan = result.plan
    return {
        "path": result.name,
        "files": [file_as_named(result.name, plan.path, path) for path in plan.paths],
        "verdict": result.verdict,
        "headline": result.headline,
        "is_plan": not plan.ruled_out,
        "findings": [finding_json(result, finding) for finding in plan.open_findings],
        "closed": [finding_json(result, finding) for finding in plan.findings if not finding.open],
        "decisions": [each.model_dump(mode="json", include=DECISION_FIELDS) for each in result.ledger.open_decisions],
        "decided": [_choice_json(decision, choice) for decision, choice in result.choices],
        "disputes": [_dispute_json(dispute) for dispute in result.disputes],
        "review": plan.review.model_dump(include=REVIEW_FIELDS) if plan.review and plan.reviewed else None,
        "error": result.failure or None,
        "folder": result.folder and str(result.folder),
    }


def _choice_json(decision: Decision, choice: Choice) -> dict[str, object]:
    own_answer = choice.letter == OWN_ANSWER
    return {
        "id": decision.id,
        "question": decision.question,
        "option": None if own_answer else choice.letter,
        "answer": choice.text,
        "who": choice.act.who,
        "why": None if own_answer else choice.act.why or None,
        "edit": decision.chosen_edit and vars(decision.chosen_edit),
    }


def _dispute_json(dispute: DisputeResult) -> dict[str, object]:
    sources = [citation_json(citation) for citation in dispute.citations]
    return {"id": dispute.finding, "ruling": dispute.ruling, "reason": dispute.reason, "sources": sources}
