"""A review rests on files outside the plan: its findings' evidence, and its diagrams. A change makes it stale."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from app.ledger.findings import FileMark, Finding, differing
from app.ledger.ledger import Ledger
from app.ledger.lineage import drop_from_runs
from app.ledger.plans import Plan

NO_FILE = FileMark()


@dataclass
class CitedFiles:
    """How one tree has the files on which some reviews rest."""

    marks: dict[str, FileMark] = field(default_factory=dict)  # by path; none for a file that models may not see
    suppliers: dict[str, list[str]] = field(default_factory=dict)  # by a name that was missing: the files that have it
    lost_quotes: set[tuple[str, str]] = field(default_factory=set)  # path and quote


def note_changes(ledger: Ledger, plan: Plan, now: CitedFiles, inherited: Collection[str] = ()) -> None:
    """Notes which diagrams, and which files of each finding, have changed since a model ruled on them.

    A changed diagram also ends an override, as an edit does.
    `inherited` are the uids of findings that have just come from another pull request.
    """
    before = _changes(plan)
    plan.changed_diagrams = differing(plan.diagrams, now.marks)
    if plan.override and differing(plan.diagrams | plan.override.diagrams, now.marks):
        plan.override = None
    for finding in plan.findings:
        if finding.watched:
            _catch_up(finding, now, inherited=finding.uid in inherited)
            finding.changed_files = _changed_files(finding, now)
    if not all(map(_same_files, before, _changes(plan))):
        plan.cause = None
        plan.retries = 0
        drop_from_runs(ledger, plan.path, "review")  # it is reading the files as they were


def _changes(plan: Plan) -> list[dict[str, FileMark]]:
    return [plan.changed_diagrams, *(finding.changed_files for finding in plan.findings)]


def _catch_up(finding: Finding, now: CitedFiles, *, inherited: bool) -> None:
    """Takes the files as they are now for those that were ruled on, wherever that needs no new ruling."""
    lost = {path for path, quote in finding.quotes if (path, quote) in now.lost_quotes}
    if inherited and finding.open and not finding.blocker:
        finding.ruled_on |= {path: now.marks[path] for path in now.suppliers.get(finding.missing, [])}
    for path in finding.watched_paths & now.marks.keys():
        ruled_on = finding.ruled_on.get(path)
        if ruled_on is None:  # an earlier release raised it, and kept only the quote
            finding.ruled_on[path] = NO_FILE if path in lost else now.marks[path]
            finding.stood_on[path] = finding.ruled_on[path]
        elif ruled_on.same_as(now.marks[path]) or (inherited and _holds_elsewhere(finding, now, lost)):
            finding.ruled_on[path] = now.marks[path]


def _holds_elsewhere(finding: Finding, now: CitedFiles, lost: Collection[str]) -> bool:
    """Whether a ruling holds in another pull request, whose code has moved on. A release should cost nothing."""
    if finding.open:
        return not finding.blocker
    return not lost and bool(differing(finding.stood_on, now.marks))


def _changed_files(finding: Finding, now: CitedFiles) -> dict[str, FileMark]:
    suppliers = now.suppliers.get(finding.missing, []) if finding.open else []
    return differing(dict.fromkeys(suppliers, NO_FILE) | finding.ruled_on, now.marks)


def _same_files(one: Mapping[str, FileMark], other: Mapping[str, FileMark]) -> bool:
    return one.keys() == other.keys() and not differing(one, other)
