"""Gathers the record of stuck work in a checkout: git's log, earlier run folders, and logs."""

import os
import stat
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from app.archive import RunRecord
from app.commands.stuck.sources import (
    MOST_CASES,
    MOST_COMMITS,
    EarlierCase,
    PastCommit,
    ReviewedPlan,
    StuckSources,
    WorkNote,
)
from app.ledger.decisions import Decision
from app.ledger.local_ledger import LocalLedger
from app.ledger.plans import Plan
from app.local import folders
from app.local.project import Project
from app.local.terminal import BadInput
from app.plans import Document

DECISION_FILE = "decision.json"
CLIMB = "climb"  # the result of a run that only advised a top-tier model
RECENT_RUNS = 20
MOST_REVIEWS = 3
MOST_LOGS = 5
LOG_MIB = 5


def gather(project: Project, logs: Sequence[Path]) -> StuckSources:
    if len(logs) > MOST_LOGS:
        raise BadInput(f"{len(logs)} logs are over the limit of {MOST_LOGS}.")
    runs = _finished_runs()
    recent = runs[-RECENT_RUNS:]
    reviews = [(run, folder) for run, folder in recent if (folder / folders.LOCAL_LEDGER).is_file()][-MOST_REVIEWS:]
    notes = []
    plans: dict[str, ReviewedPlan] = {}
    for run, folder in reviews:
        local = folders.read_artifact(LocalLedger, folder / folders.LOCAL_LEDGER)
        for plan in local.ledger.plans.values():
            notes.append(_review_note(run, plan))
            plans[plan.path] = _reviewed_plan(local, plan)
    return StuckSources(
        commits=_commits(project),
        notes=[*notes, *(_read_log(project, file) for file in logs)],
        plans=list(plans.values()),
        earlier_cases=_earlier_cases(runs),
        tier_raised=any(run.kind == "stuck" and run.result == CLIMB for run, _ in recent),
    )


def _finished_runs() -> list[tuple[RunRecord, Path]]:
    """Each run without its files, and its folder. Oldest first."""
    found = [file.parent for file in folders.RUNS_FOLDER.glob(f"*/{folders.METADATA}")]
    runs = [(folders.read_summary(folder), folder) for folder in found]
    return sorted(runs, key=lambda each: each[0].started)


def _name(run: RunRecord, noun: str) -> str:
    return f"the {noun} of {run.started:%Y-%m-%d %H:%M}"


def _review_note(run: RunRecord, plan: Plan) -> WorkNote:
    """Made from the findings, since the review's report may quote files that config has hidden since."""
    findings = [f"{each.id} ({each.severity}, {each.status}): {each.title}" for each in plan.findings]
    text = "\n".join([f"{plan.path}: {run.result}", *findings])
    return WorkNote(_name(run, run.kind), text, plan.path, long=True)


def _reviewed_plan(local: LocalLedger, plan: Plan) -> ReviewedPlan:
    async def read_text() -> str | None:
        return local.texts.get(plan.version)

    return ReviewedPlan(plan, local.ledger.decisions_on(plan), read_text)


def _earlier_cases(runs: Sequence[tuple[RunRecord, Path]]) -> list[EarlierCase]:
    files = [(run, folder / DECISION_FILE) for run, folder in runs if run.kind == "stuck"]
    quorums = [(run, file) for run, file in files if file.is_file()][-MOST_CASES:]
    return [EarlierCase.of(_name(run, "quorum"), folders.read_artifact(Decision, file)) for run, file in quorums]


def _read_log(project: Project, file: Path) -> WorkNote:
    limit = LOG_MIB * 2**20
    try:
        with file.open("rb") as stream:
            data = stream.read(limit + 1)
    except OSError as error:
        raise BadInput(f"{file}: {error.strerror}.") from None
    if len(data) > limit:
        raise BadInput(f"{file} is over the limit of {LOG_MIB} MiB for a log. Give the part that fails.")
    path = file.resolve()
    if path.is_relative_to(project.root) and project.setup.config.is_hidden(path.relative_to(project.root).as_posix()):
        raise BadInput(f"Config `hide` keeps {file} from the models, so it cannot be given as a log.")
    text = Document.read(file.name, data, project.setup.privacy, limit).source.text
    return WorkNote(f"the log {file.name}", text, long=True)


class _CommitTree:
    """The files of one commit. With no commit, there are none."""

    def __init__(self, project: Project, sha: str) -> None:
        self._project = project
        self._sha = sha

    @cached_property
    def sizes(self) -> dict[str, int]:
        listing = os.fsdecode(self._project.git("ls-tree", "-r", "-l", "-z", self._sha)) if self._sha else ""
        sizes = {}
        for row in listing.split("\0")[:-1]:
            facts, _, path = row.partition("\t")
            mode, _, _, size = facts.split()
            if stat.S_ISREG(int(mode, 8)):
                sizes[path] = int(size)
        return sizes

    async def read(self, path: str) -> bytes:
        return self._project.git("cat-file", "blob", f"{self._sha}:{path}")


def _commits(project: Project) -> list[PastCommit]:
    if not (project.root / ".git").exists():
        return []
    # --ignore-missing, for a checkout with no commit yet.
    listing = project.git(
        "rev-list", f"-{MOST_COMMITS}", "--no-merges", "--parents", "--reverse", "--ignore-missing", "HEAD", "--"
    )
    commits = []
    for line in listing.decode().splitlines():
        sha, _, parent = line.partition(" ")
        message = project.git("cat-file", "commit", sha).decode(errors="replace").partition("\n\n")[2]
        files = _changed_files(project, sha)
        commits.append(PastCommit(sha, message, files, _CommitTree(project, parent), _CommitTree(project, sha)))
    return commits


def _changed_files(project: Project, sha: str) -> dict[str, str]:
    listing = project.git("diff-tree", "-r", "-z", "--root", "--name-status", "--find-renames", "--no-commit-id", sha)
    fields = iter(listing.decode(errors="replace").split("\0")[:-1])
    files = {}
    for status in fields:
        before = next(fields)
        after = next(fields) if status.startswith("R") else before
        files[after] = before
    return files
