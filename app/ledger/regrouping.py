"""A plan keeps its record when its files are grouped anew, as when a `plan.md` becomes part of a folder."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from app.ledger import gate, lineage
from app.ledger.decisions import Decision
from app.ledger.findings import Finding
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan


def forerunners(ledger: Ledger, paths: Sequence[str], skip: Collection[str]) -> list[Plan]:
    """The plans that held the main one of `paths`, which come first, or whose own main file is among them.

    `skip` names those that cannot be forerunners, such as the ones that are still there.
    """
    plans = [plan for plan in ledger.known_files if plan.path not in skip]
    related = [plan for plan in plans if plan.main_file in paths or paths[0] in plan.paths]
    return sorted(related, key=lambda plan: (paths[0] not in plan.paths, -len(plan.files)))


def rename(ledger: Ledger, plan: Plan, path: str) -> None:
    """Gives the plan another name, with its decisions and the edits on offer for it."""
    _hand_over(ledger, plan, path)
    plan.path = path


def absorb(ledger: Ledger, plan: Plan, other: Plan) -> None:
    """Moves another plan of the same ledger into this one. Findings and decisions keep their ids."""
    _hand_over(ledger, other, plan.path)
    known = {finding.uid for finding in plan.findings}
    plan.findings += [finding for finding in other.findings if finding.uid not in known]
    plan.earlier_pulls |= other.earlier_pulls
    plan.note_undoings(other.undoings)


def carry_over(ledger: Ledger, before: Sequence[Plan], version: str) -> None:
    """Moves the first of these plans to a version that differs only in grouping, since nobody has edited a file.

    What people did to the parts stands for the whole, as long as no part was left blocking.
    """
    plan = before[0]
    all_passing = all(gate.plan_conclusion(ledger, each) in gate.PASSING for each in before)
    override = next((each.override for each in before if each.overridden), None)
    exempt = all(each.exempt for each in before)
    seen_at = max((each.seen_at for each in before if each.seen_at), default=None)
    lineage.advance(ledger, plan, version)
    plan.seen_at = seen_at
    if override and all_passing:
        plan.override = override.model_copy(update={"version": version})
    if exempt:
        plan.exempt_version = version


def _hand_over(ledger: Ledger, plan: Plan, path: str) -> None:
    if plan.path == path:
        return
    decisions = ledger.decisions_on(plan)
    anchored: list[Finding | Decision] = [*plan.findings, *decisions]
    for each in anchored:
        if each.anchor and not each.anchor.file:
            each.anchor = replace(each.anchor, file=plan.main_file)
    for decision in decisions:
        decision.path = path
    for proposal in ledger.proposals.values():
        if proposal.edits and proposal.path == plan.path:
            proposal.path = path
