"""The verdict table. No model and no comment has a say in it."""

from collections.abc import Iterable
from enum import StrEnum

from app.ledger.decisions import Decision
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.posts import Conclusion


class Verdict(StrEnum):
    """From worst to best."""

    PENDING = "IN PROGRESS"
    FAIL = "FAIL"
    NOT_REVIEWED = "NOT REVIEWED"
    UNCERTAIN = "UNCERTAIN"
    NEEDS_WORK = "NEEDS-WORK"
    PASS = "PASS"


CONCLUSIONS: dict[Verdict, Conclusion | None] = {
    Verdict.PENDING: None,
    Verdict.FAIL: "failure",
    Verdict.NOT_REVIEWED: "action_required",
    Verdict.UNCERTAIN: "action_required",
    Verdict.NEEDS_WORK: "neutral",
    Verdict.PASS: "success",
}
WORST_FIRST: tuple[Conclusion | None, ...] = (None, "failure", "action_required", "neutral", "success")
BLOCKING: tuple[Conclusion, ...] = ("failure", "action_required")
PASSING: tuple[Conclusion, ...] = ("neutral", "success")
WARNINGS_THAT_NEED_WORK = 3


def plan_verdict(ledger: Ledger, plan: Plan) -> Verdict:
    criticals = [finding for finding in plan.open_findings if finding.severity == "critical"]
    warnings = [finding for finding in plan.open_findings if finding.severity == "warning"]
    if ledger.reviewing(plan):
        return Verdict.PENDING
    if plan.blockers:
        return Verdict.FAIL
    if plan.ruled_out:
        return Verdict.PASS
    if not (plan.review and plan.reviewed):
        return Verdict.NOT_REVIEWED
    if plan.review.uncertain or any(finding.anchor is None for finding in criticals):
        return Verdict.UNCERTAIN
    if criticals or len(warnings) >= WARNINGS_THAT_NEED_WORK:
        return Verdict.NEEDS_WORK
    return Verdict.PASS


def holding_decisions(ledger: Ledger, plan: Plan) -> list[Decision]:
    return [decision for decision in ledger.decisions_on(plan) if decision.open and decision.priority == "high"]


def held_by_decision(ledger: Ledger, plan: Plan) -> bool:
    return bool(holding_decisions(ledger, plan))


def would_block(ledger: Ledger, plan: Plan) -> bool:
    """Whether the plan blocks the merge, or would if its gate were not advisory."""
    return _enforced_conclusion(ledger, plan) in BLOCKING


def plan_conclusion(ledger: Ledger, plan: Plan) -> Conclusion | None:
    if plan.terms.gate == "advisory" and would_block(ledger, plan):
        return "neutral"
    return _enforced_conclusion(ledger, plan)


def _enforced_conclusion(ledger: Ledger, plan: Plan) -> Conclusion | None:
    if plan.overridden or plan.exempt:
        return "success"
    verdict = plan_verdict(ledger, plan)
    if verdict == Verdict.NEEDS_WORK and plan.terms.gate == "strict":
        return "failure"
    if CONCLUSIONS[verdict] in PASSING and held_by_decision(ledger, plan):
        return "action_required"
    return CONCLUSIONS[verdict]


def hold_stands(ledger: Ledger) -> bool:
    """Whether the list of plans is in doubt, and nobody has overridden that on this commit."""
    overridden = ledger.hold_override is not None and ledger.hold_override.version == ledger.head
    return ledger.hold is not None and not overridden


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=list(Verdict).index, default=Verdict.PASS)


def conclusion(ledger: Ledger) -> Conclusion | None:
    results = [plan_conclusion(ledger, plan) for plan in ledger.files]
    if hold_stands(ledger):
        results.append("neutral" if ledger.advisory else "action_required")
    return min(results, key=WORST_FIRST.index, default="success")
