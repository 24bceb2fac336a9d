"""Findings, waivers and decisions follow a document: through edits, and into other pull requests."""

from collections.abc import Collection, Mapping, Sequence

from app.ledger.findings import WAIVED, FileMark, Finding, differing
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan, Snapshot
from app.ledger.runs import RunKind
from app.plans import Document


def follow(ledger: Ledger, plan: Plan, document: Document) -> None:
    """Move the plan to this text, and its quotes to their lines in it."""
    advance(ledger, plan, document.digest)
    plan.withheld_lines = len({n for span in document.withheld for n in range(span.line, span.end_line + 1)})
    for finding in plan.findings:
        finding.relocate(document)
    for decision in ledger.decisions_on(plan):
        found = decision.anchor and document.find_again(decision.anchor)
        # A settled decision keeps its old anchor until a review has seen what changed around it.
        if found and decision.anchor and (decision.open or found.passage == decision.anchor.passage):
            decision.anchor = found


def advance(ledger: Ledger, plan: Plan, version: str) -> None:
    """Gives the plan a new version, and clears whatever held only for the old one."""
    if version == plan.version:
        return
    plan.version = version
    plan.cause = None
    plan.retries = 0
    plan.override = None
    plan.seen_at = None
    plan.exempt_version = ""
    drop_from_runs(ledger, plan.path)


def set_baseline(ledger: Ledger, plan: Plan, baseline: str | None, *, regrouped: bool = False) -> None:
    """Notes which merged text the plan edits. An override lapses if that changes: it vouched for another edit."""
    if baseline != plan.baseline and plan.baseline is not None and not regrouped:
        plan.override = None
        drop_from_runs(ledger, plan.path)
    plan.baseline = baseline


def shelve_others(ledger: Ledger, present: Collection[str]) -> None:
    """Sets aside each plan that the pull request no longer changes."""
    for plan in ledger.files:
        if plan.path not in present:
            ledger.shelved[plan.path] = ledger.plans.pop(plan.path)
            drop_from_runs(ledger, plan.path)


def drop_from_runs(ledger: Ledger, path: str, kind: RunKind | None = None) -> None:
    """Takes the plan out of every run, or out of those of one kind. A run that is left with no plan stops."""
    affected = [run for run in ledger.runs if path in run.plans and kind in (None, run.kind)]
    for run in affected:
        del run.plans[path]
    stopped = {run.id for run in affected if not run.plans}
    ledger.runs = [run for run in ledger.runs if run.id not in stopped]


def inherit(
    ledger: Ledger, plan: Plan, snapshots: Sequence[Snapshot], files: Mapping[str, FileMark] | None = None
) -> None:
    """Take in what is known of this text, or of the one that it was made from. `files` are as this head has them."""
    # First, or an override that is about to be dropped could keep a newer one out.
    plan.note_undoings(undoing for snapshot in snapshots for undoing in snapshot.plan.undoings)
    for snapshot in snapshots:
        theirs = snapshot.plan
        inherit_record(ledger, plan, snapshot)
        if _override_covers(theirs, plan, files or {}):
            plan.override = plan.override or theirs.override
        if ledger.address.queue_commit and theirs.exempt:
            plan.exempt_version = theirs.exempt_version
        if theirs.review and plan.can_build_on(theirs.review) and not plan.reviewed:
            # A finding raised since that review has never been put to a judge against this text.
            known = {finding.uid for finding in theirs.findings}
            complete = all(f.uid in known or f.version == plan.version for f in plan.open_findings)
            if plan.review is None or (theirs.review.version == plan.version and complete):
                plan.review = theirs.review
    ledger.settle(plan)


def inherit_record(ledger: Ledger, plan: Plan, snapshot: Snapshot) -> None:
    """Take in its findings and decisions, and nothing of its review."""
    inherit_findings(ledger, plan, snapshot.plan.findings)
    _inherit_decisions(ledger, plan, snapshot)
    plan.merged_in = sorted({*plan.merged_in, *snapshot.plan.merged_in})


def precedents(snapshots: Sequence[Snapshot]) -> list[str]:
    """What people decided and dismissed on the way to a merged text, as lines for the reviewers."""
    lines = []
    for snapshot in snapshots:
        lines += snapshot.plan.precedents
        lines += [f"Decided: {d.question} {choice.text}" for d in snapshot.decisions if (choice := d.choice)]
        lines += [
            f"Dismissed: {finding.title} ({finding.waiver.why})"
            for finding in snapshot.plan.findings
            if finding.status == "dismissed" and finding.waiver
        ]
    return sorted(set(lines))


def _override_covers(theirs: Plan, mine: Plan, files: Mapping[str, FileMark]) -> bool:
    """Whether their override covers what is proposed here. Overriding an edit does not cover the whole document."""
    override = theirs.override
    if override is None or override.version != mine.version or differing(override.diagrams, files):
        return False
    return theirs.baseline in (None, mine.baseline) and not mine.was_undone(override)


def inherit_findings(ledger: Ledger, plan: Plan, findings: Sequence[Finding]) -> None:
    places = {finding.uid: index for index, finding in enumerate(plan.findings)}
    for theirs in findings:
        if theirs.uid not in places:
            ledger.add_finding(plan, theirs)
            continue
        mine = plan.findings[places[theirs.uid]]
        if _supersedes(theirs, mine, plan.version):
            newer = theirs.model_copy(update={"id": mine.id, "returns": mine.returns}, deep=True)
            if theirs.open and mine.status in ("fixed", "gone"):
                newer.returns += 1
            plan.findings[places[theirs.uid]] = newer


def _supersedes(theirs: Finding, mine: Finding, version: str) -> bool:
    """Whether another pull request's copy of a finding should replace this one, for the text `version`."""
    if theirs.waived_at and (mine.waived_at is None or theirs.waived_at > mine.waived_at):
        return True
    if mine.status == "withdrawn" and mine.waiver and mine.waiver.version != version:
        return theirs.open and theirs.version == version  # the arbiter read another text; it stood on this one
    if mine.status in WAIVED or theirs.status in WAIVED or theirs.version != version:
        return False
    # A mend lies in files that their pull request need not have.
    return mine.version != version or (theirs.open and not (mine.open or mine.mended))


def _inherit_decisions(ledger: Ledger, plan: Plan, snapshot: Snapshot) -> None:
    mine = {decision.uid: decision for decision in ledger.decisions_on(plan)}
    for theirs in snapshot.decisions:
        if theirs.uid in mine:
            for act in theirs.acts:
                mine[theirs.uid].record(act)
        else:
            ledger.add_decision(theirs).path = plan.path
