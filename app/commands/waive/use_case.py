"""The rules for dismissing a finding, for overriding the gate, and for undoing either."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from app.ledger.actor import Actor, Declined
from app.ledger.findings import FileMark, Finding, Waiver
from app.ledger.gate import would_block
from app.ledger.ledger import Ledger
from app.ledger.undoing import Undoing


def dismiss(ledger: Ledger, actor: Actor, finding_id: str, why: str) -> Finding | Declined:
    """Closes an open finding on a person's word, and returns it."""
    if not ledger.open:
        return Declined.PULL_CLOSED
    plan, finding = ledger.locate(finding_id) or (None, None)
    if not (plan and finding and finding.open):
        return Declined.NO_OPEN_FINDING
    if _holds_the_merge(ledger, finding) and not actor.may_waive_on(plan.path):
        return Declined.NEEDS_RIGHT_TO_WAIVE
    if not actor.saw(ledger, plan.seen_at):
        return Declined.PLAN_CHANGED
    at = _after(finding.waived_at, actor.at)
    finding.waive("dismissed", actor.waiver(why, plan.version))
    finding.waived_at = at
    ledger.settle(plan)
    ledger.log(actor.who, f"dismissed {finding.id}", why)
    return finding


def reopen(ledger: Ledger, actor: Actor, finding_id: str, why: str) -> Finding | Declined:
    """Undoes a dismissal or a withdrawal, and returns the finding. It opens no gate, so any writer may."""
    if not ledger.open:
        return Declined.PULL_CLOSED
    plan, finding = ledger.locate(finding_id) or (None, None)
    if not (plan and finding and finding.status in ("dismissed", "withdrawn")):
        return Declined.NOT_SET_ASIDE
    finding.reopen(_after(finding.waived_at, actor.at))
    finding.reason = ""
    finding.refuted_by = []
    ledger.settle(plan)
    ledger.log(actor.who, f"reopened {finding.id}", why)
    return finding


def override(
    ledger: Ledger,
    actor: Actor,
    why: str,
    *,
    shown: str,
    shown_at: datetime | None,
    diagrams: Mapping[str, dict[str, FileMark]] | None = None,
) -> Waiver | Declined:
    """Opens the gate for the current texts: all, or those that the actor owns.

    `shown` is the ledger's fingerprint when a result was last shown. `diagrams` are each plan's, by its path.
    """
    if not ledger.open:
        return Declined.PULL_CLOSED
    if not (ledger.files or ledger.hold):
        return Declined.NOTHING_TO_OVERRIDE
    theirs = [plan for plan in ledger.files if actor.may_waive_on(plan.path)]
    if not (actor.may_waive or any(would_block(ledger, plan) for plan in theirs)):
        return Declined.NEEDS_RIGHT_TO_WAIVE
    if ledger.undo_asked_at and actor.at < ledger.undo_asked_at:
        return Declined.UNDONE_SINCE
    changed = shown != ledger.fingerprint
    if changed and any(map(ledger.reviewing, ledger.files)):
        return Declined.REVIEW_RUNNING
    if changed or not actor.saw(ledger, shown_at):
        return Declined.PLAN_CHANGED
    for plan in theirs:
        plan.override = actor.waiver(why, plan.version)
        plan.override.at = _after(plan.undoings[-1].at if plan.undoings else None, actor.at)
        plan.override.diagrams = (diagrams or {}).get(plan.path, {}) | plan.current_diagrams
    for_the_commit = actor.waiver(why, ledger.head)
    if actor.may_waive:
        ledger.hold_override = for_the_commit if ledger.hold else None
    ledger.log(actor.who, "overrode the gate", why)
    return for_the_commit


def undo_override(ledger: Ledger, actor: Actor, why: str) -> list[Waiver] | Declined:
    """Takes back each override that was given before this, and returns them. It opens no gate, so any writer may."""
    if not ledger.open:
        return Declined.PULL_CLOSED
    if ledger.files or ledger.hold:
        ledger.undo_asked_at = max(actor.at, ledger.undo_asked_at or actor.at)
    undone = []
    for plan in ledger.known_files:
        if (given := plan.override) and _came_first(given, actor):
            at = _after(given.at, actor.at)
            plan.note_undoings([Undoing(who=actor.who, why=why, at=at, override=given, baseline=plan.baseline)])
            undone.append(given)
    if ledger.hold_override and _came_first(ledger.hold_override, actor):
        undone.append(ledger.hold_override)
        ledger.hold_override = None
    if not undone:
        return Declined.OVERRIDDEN_SINCE if ledger.has_override else Declined.NO_OVERRIDE
    ledger.log(actor.who, "took back the override", why)
    return undone


def _came_first(override: Waiver, actor: Actor) -> bool:
    """Whether the override is no newer than the person's comment, which GitHub may have delivered late."""
    return override.at.replace(microsecond=0) <= actor.at


def _after(last_change: datetime | None, at: datetime) -> datetime:
    """Between pull requests the newest waiver or undoing wins, and GitHub stamps only whole seconds."""
    return max(at, last_change + timedelta(microseconds=1)) if last_change else at


def _holds_the_merge(ledger: Ledger, finding: Finding) -> bool:
    """True for a design flaw, and for a critical behind an open decision: dismissing it would end that decision."""
    undecided = any(finding.uid in decision.findings for decision in ledger.open_decisions)
    return finding.severity == "critical" and (finding.kind == "design" or undecided)
