"""Takes back whatever took the right to waive, for a text that has come under other owners."""

from app.ledger.findings import Finding
from app.ledger.plans import Snapshot


def has_waivers(snapshot: Snapshot) -> bool:
    decided = any(each.from_critical and each.choice for each in snapshot.decisions)
    return bool(snapshot.plan.overridden or decided or _dismissed_blockers(snapshot))


def without_waivers(snapshot: Snapshot) -> Snapshot:
    copy = snapshot.model_copy(deep=True)
    void_waivers(copy)
    return copy


def void_waivers(snapshot: Snapshot) -> None:
    """As if nobody had waived. It is no undoing, so other pull requests keep the waivers."""
    plan = snapshot.plan
    plan.override = None
    void = _dismissed_blockers(snapshot)
    for decision in snapshot.decisions:
        if decision.from_critical and decision.choice:
            decision.acts = []
            void += [each for each in plan.findings if each.status == "settled" and each.uid in decision.findings]
    for finding in void:
        finding.status = "open"
        finding.waiver = None
        finding.waived_at = None


def _dismissed_blockers(snapshot: Snapshot) -> list[Finding]:
    """The dismissed findings that held the merge. A withdrawal is the arbiter's word, whoever asked for it."""
    undecided = {uid for decision in snapshot.decisions if not decision.choice for uid in decision.findings}
    dismissed = [each for each in snapshot.plan.findings if each.status == "dismissed" and each.severity == "critical"]
    return [finding for finding in dismissed if finding.kind == "design" or finding.uid in undecided]
