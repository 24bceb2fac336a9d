"""The verdict table. No model and no comment has a say in it."""

from collections.abc import Iterable
from enum import StrEnum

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
WARNINGS_THAT_NEED_WORK = 3


def plan_verdict(ledger: Ledger, plan: Plan) -> Verdict:
    criticals = [finding for finding in plan.open_findings if finding.severity == "critical"]
    warnings = [finding for finding in plan.open_findings if finding.severity == "warning"]
    if ledger.reviewing(plan):
        return Verdict.PENDING
    if plan.blockers:
        return Verdict.FAIL
    if not (plan.review and plan.reviewed):
        return Verdict.NOT_REVIEWED
    if plan.review.uncertain or any(finding.anchor is None for finding in criticals):
        return Verdict.UNCERTAIN
    if criticals or len(warnings) >= WARNINGS_THAT_NEED_WORK:
        return Verdict.NEEDS_WORK
    return Verdict.PASS


def held_by_decision(ledger: Ledger, plan: Plan) -> bool:
    return any(decision.open and decision.priority == "high" for decision in ledger.decisions_on(plan))


def plan_conclusion(ledger: Ledger, plan: Plan) -> Conclusion | None:
    if plan.overridden or plan.exempt:
        return "success"
    verdict = plan_verdict(ledger, plan)
    result = CONCLUSIONS[verdict]
    if verdict == Verdict.NEEDS_WORK and plan.terms.gate == "strict":
        result = "failure"
    if result in ("success", "neutral") and held_by_decision(ledger, plan):
        result = "action_required"
    if result in ("failure", "action_required") and plan.terms.gate == "advisory":
        result = "neutral"
    return result


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=list(Verdict).index, default=Verdict.PASS)


def verdict(ledger: Ledger) -> Verdict:
    held = [Verdict.NOT_REVIEWED] if ledger.hold else []
    return worst([*held, *(plan_verdict(ledger, plan) for plan in ledger.files if not plan.exempt)])


def conclusion(ledger: Ledger) -> Conclusion | None:
    results = [plan_conclusion(ledger, plan) for plan in ledger.files]
    if ledger.hold and not (ledger.hold_override and ledger.hold_override.version == ledger.head):
        results.append("neutral" if ledger.advisory else "action_required")
    return min(results, key=WORST_FIRST.index, default="success")
