"""Nobody may waive their own plan's blocker, and so nobody may bring such a waiver into a pull request of their own."""

from collections.abc import Collection

from app.ledger.findings import Finding
from app.ledger.plans import Snapshot


def waived_by(snapshot: Snapshot) -> set[str]:
    """Who did something there that takes the right to waive, in lower case."""
    plan = snapshot.plan
    people = [plan.override.who] if plan.override and plan.overridden else []
    people += [finding.waiver.who for finding in _waived_criticals(snapshot) if finding.waiver]
    people += [each.choice.act.who for each in snapshot.decisions if each.from_critical and each.choice]
    return {who.lower() for who in people}


def without_waivers(snapshot: Snapshot, people: Collection[str]) -> Snapshot:
    """The snapshot as if these people had waived nothing. It is no undoing, so other pull requests keep the waivers."""
    if waived_by(snapshot).isdisjoint(people):
        return snapshot
    snapshot = snapshot.model_copy(deep=True)
    plan = snapshot.plan
    if plan.override and plan.override.who.lower() in people:
        plan.override = None
    void = [each for each in _waived_criticals(snapshot) if each.waiver and each.waiver.who.lower() in people]
    for decision in snapshot.decisions:
        if decision.from_critical and decision.choice and decision.choice.act.who.lower() in people:
            decision.acts = []
            void += [each for each in plan.findings if each.status == "settled" and each.uid in decision.findings]
    for finding in void:
        finding.status = "open"
        finding.waiver = None
        finding.waived_at = None
    return snapshot


def _waived_criticals(snapshot: Snapshot) -> list[Finding]:
    """The dismissed findings that held the merge. A withdrawal is the arbiter's word, whoever asked for it."""
    undecided = {uid for decision in snapshot.decisions if not decision.choice for uid in decision.findings}
    dismissed = [each for each in snapshot.plan.findings if each.status == "dismissed" and each.severity == "critical"]
    return [finding for finding in dismissed if finding.kind == "design" or finding.uid in undecided]
