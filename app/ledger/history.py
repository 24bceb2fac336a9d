"""What was settled on the way into one branch holds on the way into the next.

A plan's history is the merged pull requests that made its text, each a `Step`. If they account for all of the text,
their reviews add up to one. If not, their findings and decisions still carry over, and the rest is reviewed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from app.ledger import gate, lineage
from app.ledger.findings import Finding
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan, Snapshot
from app.ledger.reviews import MODES, Review, Terms
from app.ledger.strictest import strictest
from app.ledger.undoing import Undoing
from app.plans import Document


@dataclass(frozen=True)
class Step:
    """One pull request's part in a text, weighed by the terms that apply now."""

    snapshot: Snapshot
    start: str | None  # the version that it edited; None if it answers for the whole text
    review: Review | None  # None unless it covers the step, and went deep enough
    passed: bool
    overridden: bool  # it did not pass, and was let through
    open_elsewhere: Sequence[Finding] = ()  # the blockers that any pull request has on the same text
    undoings: Sequence[Undoing] = ()  # of overrides, in any pull request with the same text

    @property
    def number(self) -> int:
        return self.snapshot.number

    @property
    def plan(self) -> Plan:
        return self.snapshot.plan

    @property
    def has_result(self) -> bool:
        return self.review is not None or self.overridden


@dataclass(frozen=True)
class History:
    steps: list[Step] = field(default_factory=list)  # oldest first
    complete: bool = False  # they lead from the base branch's text, or from nothing, to the present one

    @property
    def let_through(self) -> bool:
        """Whether all of the text has come through the gate."""
        return self.complete and all(step.passed or step.overridden for step in self.steps)


def weigh(ledger: Ledger, snapshot: Snapshot, terms: Terms, same_text: Sequence[Snapshot] = ()) -> Step:
    """A step of `ledger`'s pull request. `same_text` are the snapshots of its last version."""
    theirs = snapshot.plan
    plan = theirs.model_copy(update={"terms": terms, "override": None, "exempt_version": ""})
    scratch = Ledger(address=ledger.address, decisions=snapshot.decisions)
    review = plan.review if plan.reviewed else None
    passed = review is not None and not gate.would_block(scratch, plan)
    overridden = not passed and theirs.overridden and _asks_as_much(theirs.terms, terms)
    read_whole = review is not None and review.baseline is None and not overridden
    blockers = [finding for other in same_text for finding in other.plan.blockers]
    undoings = [undoing for other in same_text for undoing in other.plan.undoings]
    return Step(snapshot, None if read_whole else plan.baseline, review, passed, overridden, blockers, undoings)


def _asks_as_much(theirs: Terms, mine: Terms) -> bool:
    """Whether an override under their terms was given against as much as these ask."""
    as_deep = MODES.index(theirs.mode) >= MODES.index(mine.mode)
    return as_deep and strictest([theirs, mine]).gate == theirs.gate and set(mine.roles) <= set(theirs.roles)


def carry(ledger: Ledger, plan: Plan, history: History, document: Document) -> None:
    """Gives the plan what its history settled, and as much of a review as that adds up to."""
    steps = history.steps
    if not steps:
        return
    for step in steps:
        lineage.inherit_record(ledger, plan, _still_relevant(step, document))
        plan.note_undoings(step.undoings)
    steps = [_less_undone_override(plan, step) for step in _with_later_blockers(ledger, plan, steps)]
    ledger.settle(plan)
    plan.merged_in = sorted({*plan.merged_in, *(step.number for step in steps)} - {ledger.address.number})

    overrides = [step.plan.override for step in steps if step.overridden and step.plan.override]
    adds_up = history.complete and not _has_other_blockers(plan, steps)
    if overrides and History(steps, adds_up).let_through:
        as_merged = {"version": plan.version, "diagrams": steps[-1].plan.current_diagrams}
        carried = overrides[-1].model_copy(update=as_merged)
        if not (plan.override or plan.was_undone(carried)):
            plan.override = carried
    else:
        # An edit that followed a red step may have mended it, and nobody has been asked.
        adds_up = adds_up and all(step.passed for step in steps[:-1])
    if plan.reviewed:
        return
    if adds_up and all(step.review for step in steps):
        plan.review = _added_up(plan, steps, plan.version)
        plan.cause = None
    elif not (plan.review and plan.can_build_on(plan.review)) and (first := _unbroken_start(plan, steps)):
        plan.review = _added_up(plan, first, first[-1].plan.version)


def _with_later_blockers(ledger: Ledger, plan: Plan, steps: Sequence[Step]) -> list[Step]:
    """Takes in each blocker that was found or reopened on a step's text elsewhere. That step then has not passed."""
    known = {finding.uid for step in steps for finding in step.plan.findings}
    weighed = []
    for step in steps:
        later = {f.uid: f for f in step.open_elsewhere if f.uid not in known or f.waived_at}
        lineage.inherit_findings(ledger, plan, list(later.values()))
        stands = any(finding.uid in later for finding in plan.blockers)
        weighed.append(replace(step, passed=False) if stands else step)
    return weighed


def _less_undone_override(plan: Plan, step: Step) -> Step:
    """A step whose override was taken back since, on its text or on a later one, has not been let through."""
    override = step.plan.override
    undone = override is not None and any(each.ends(override, step.plan.baseline) for each in plan.undoings)
    return replace(step, overridden=False) if undone else step


def _still_relevant(step: Step, document: Document) -> Snapshot:
    """Leaves out the open findings that held no merge, if a later edit has taken their words away."""
    if not step.passed:
        return step.snapshot
    findings = [f for f in step.plan.findings if not (f.open and f.anchor) or document.find_again(f.anchor)]
    return step.snapshot.model_copy(update={"plan": step.plan.model_copy(update={"findings": findings})})


def _has_other_blockers(plan: Plan, steps: Sequence[Step]) -> bool:
    """Whether a blocker is open that no step knew, and that no judge has held against this text."""
    known = {finding.uid for step in steps for finding in step.plan.findings}
    return any(finding.uid not in known and finding.version != plan.version for finding in plan.blockers)


def _unbroken_start(plan: Plan, steps: Sequence[Step]) -> list[Step]:
    """The first steps, as far as each was reviewed and began where the last ended. One that did not pass ends them."""
    unbroken: list[Step] = []
    for step in steps:
        starts = [unbroken[-1].plan.version] if unbroken else [None, plan.baseline]
        if step.review is None or step.start not in starts or step.plan.version == plan.version:
            break
        unbroken.append(step)
        if not step.passed:
            break
    return unbroken


def _added_up(plan: Plan, steps: Sequence[Step], version: str) -> Review:
    """One review of `version`, from those of the steps."""
    reviews = [step.review for step in steps if step.review]
    first = reviews[0]
    last = reviews[-1]
    baseline = None if steps[0].start is None else plan.baseline
    return first.model_copy(
        update={
            "version": version,
            "baseline": baseline,
            "whole_version": baseline or first.whole_version,
            "commit": last.commit,
            "terms": plan.terms,
            "mode": min((review.mode for review in reviews), key=MODES.index),
            "summary": last.summary,
            "confidence": min(review.confidence for review in reviews),
            "vague": any(review.vague for review in reviews),
            "questions": [question for review in reviews for question in review.questions],
            "diagrams": last.diagrams,
            "unread_diagrams": last.unread_diagrams,
        }
    )
