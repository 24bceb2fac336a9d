"""The plans that `plan-panel review` was given, each with what earlier runs remember of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from app.archive import RunRecord
from app.code.tree import Tree
from app.commands.review.case import ReviewOptions
from app.deliberation.setup import Setup
from app.ledger.ledger import Ledger
from app.ledger.local_ledger import LocalLedger
from app.ledger.plans import Plan
from app.ledger.reviews import Terms
from app.local.ledgers import load_with_run
from app.local.locks import PlanLocks
from app.local.plan_files import name_of, read_plan
from app.local.project import STANDARD_INPUT, Project
from app.local.results import PlanResult
from app.plans import Document


@dataclass(frozen=True)
class Subject:
    name: str  # as the user gave it
    project: str
    setup: Setup
    tree: Tree
    document: Document
    local_ledger: LocalLedger
    last_run: RunRecord | None  # the one that saved the ledger
    changed_files: Sequence[str] = ()  # by its pull request, beside the plans
    description: str = ""  # its pull request's
    gated: bool = False  # config `gate` sets the exit status, as it does for a pull request

    @property
    def ledger(self) -> Ledger:
        return self.local_ledger.ledger

    @property
    def plan(self) -> Plan:
        return self.ledger.plans[self.document.path]


@dataclass(frozen=True)
class Selection:
    subjects: list[Subject] = field(default_factory=list)
    unreviewed: list[PlanResult] = field(default_factory=list)  # of a pull request: waiting, or unreadable
    note: str = ""  # why a pull request has no plan to review


async def select_files(
    names: Sequence[str], options: ReviewOptions, max_kib: int, locks: PlanLocks | None
) -> Selection:
    """Reads every plan before any is reviewed, so that a mistake in one costs nothing."""
    projects: dict[Path, Project] = {}
    subjects: dict[tuple[Path, str], Subject] = {}
    for name in dict.fromkeys(names):
        project = Project.around(None if name == STANDARD_INPUT else Path(name))
        project = projects.setdefault(project.root, project)
        document = await read_plan(project, name, max_kib)
        key = (project.root, document.path)
        if key not in subjects:
            shown = name_of(project, name, document)
            subjects[key] = open_subject(shown, str(project.root), project.setup, project, document, options, locks)
    return Selection(list(subjects.values()))


def open_subject(
    name: str,
    project: str,
    setup: Setup,
    tree: Tree,
    document: Document,
    options: ReviewOptions,
    locks: PlanLocks | None,
    baseline: Document | None = None,
) -> Subject:
    """Loads the plan's ledger, and moves it to this text. `baseline` is the merged text that it edits."""
    from_stdin = name == STANDARD_INPUT
    if locks:
        locks.take(project, document, from_stdin=from_stdin)
    local_ledger, last_run = load_with_run(project, document, setup.privacy, from_stdin=from_stdin, tree=tree)
    document = move_ledger(local_ledger, setup, document, options, baseline)
    return Subject(name, project, setup, tree, document, local_ledger, last_run)


def move_ledger(
    local_ledger: LocalLedger, setup: Setup, document: Document, options: ReviewOptions, baseline: Document | None
) -> Document:
    """Moves the ledger to this text. Returns the document under the version that it has there."""
    document = local_ledger.recognise(document, setup.privacy)
    if baseline:
        baseline = local_ledger.recognise(baseline, setup.privacy)
    local_ledger.move_to(document, _with_flags(setup.terms(*document.paths), options), baseline)
    return document


def _with_flags(terms: Terms, options: ReviewOptions) -> Terms:
    """Counts the flags as config, since they are typed again each time: a repeat is free, and lite is not full."""
    adjusting = all(role.startswith(("+", "-")) for role in options.roles)
    roles = (*terms.roles, *options.roles) if adjusting else options.roles
    return terms.model_copy(update={"mode": options.mode or terms.mode, "roles": roles})
