"""The record of stuck work in a checkout: git's log, earlier run folders, and logs."""

import os
import stat
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from app.archive import RunRecord
from app.commands.stuck.history import COMMITS, LONG, EarlierCase, Entry, commit_entry, excerpt
from app.deliberation.repository import Repository
from app.ledger.decisions import Decision
from app.local import folders
from app.local.project import Project
from app.local.terminal import BadInput
from app.plans import Document
from app.privacy import PrivacyFilter

DECISION = "decision.json"
MOST_RUNS = 20
MOST_REVIEWS = 3
MOST_LOGS = 5
LOG_MIB = 5


class _CommitTree:
    def __init__(self, project: Project, sha: str) -> None:
        self._project, self._sha = project, sha

    @cached_property
    def sizes(self) -> dict[str, int]:
        listing = os.fsdecode(self._project.git("ls-tree", "-r", "-l", "-z", self._sha)) if self._sha else ""
        rows = [(facts.split(), path) for facts, _, path in (row.partition("\t") for row in listing.split("\0") if row)]
        return {path: int(facts[3]) for facts, path in rows if stat.S_ISREG(int(facts[0], 8))}

    async def read(self, path: str) -> bytes:
        return self._project.git("cat-file", "blob", f"{self._sha}:{path}")


async def commits(project: Project) -> list[Entry]:
    if not (project.root / ".git").exists():
        return []
    privacy, entries = project.setup.privacy, []
    # --ignore-missing, for a checkout with no commit yet.
    listing = project.git(
        "rev-list", f"-{COMMITS}", "--no-merges", "--parents", "--reverse", "--ignore-missing", "HEAD", "--"
    )
    for line in listing.decode().splitlines():
        sha, _, parent = line.partition(" ")
        message = project.git("cat-file", "commit", sha).decode(errors="replace").partition("\n\n")[2]
        changed = project.git("diff-tree", "-r", "-z", "--root", "--name-only", "--no-commit-id", sha)
        paths = changed.decode(errors="replace").split("\0")[:-1]
        before, after = (
            Repository(_CommitTree(project, each), privacy, project.setup.config) for each in (parent, sha)
        )
        entries.append(await commit_entry(project.setup.config, sha, message, paths, before, after))
    return entries


def logs(files: Sequence[Path], privacy: PrivacyFilter) -> list[Entry]:
    if len(files) > MOST_LOGS:
        raise BadInput(f"{len(files)} logs are over the limit of {MOST_LOGS}.")
    entries, limit = [], LOG_MIB * 2**20
    for file in files:
        try:
            with file.open("rb") as stream:
                data = stream.read(limit + 1)
        except OSError as error:
            raise BadInput(f"{file}: {error.strerror}.") from None
        if len(data) > limit:
            raise BadInput(f"{file} is over the limit of {LOG_MIB} MiB for a log. Give the part that fails.")
        text = Document.read(file.name, data, privacy, limit).source.text
        entries.append(Entry(source=privacy(f"the log {file.name}"), text=excerpt(privacy, text, LONG)))
    return entries


def recent_runs() -> list[RunRecord]:
    """Oldest first: a folder's name starts with its time."""
    files = sorted(folders.RUNS_FOLDER.glob(f"*/{folders.METADATA}"), key=lambda file: file.parent.name)[-MOST_RUNS:]
    return sorted((folders.read_run(file.parent) for file in files), key=lambda run: run.started)


def reviews(runs: Sequence[RunRecord], privacy: PrivacyFilter) -> list[Entry]:
    reviewed = [run for run in runs if "review.md" in run.papers][-MOST_REVIEWS:]
    return [
        Entry(
            source=f"the {run.kind} of {run.started:%Y-%m-%d %H:%M}",
            text=excerpt(privacy, run.papers["review.md"], LONG),
        )
        for run in reviewed
    ]


def earlier_cases(runs: Sequence[RunRecord]) -> list[EarlierCase]:
    return [
        EarlierCase.of(
            f"the quorum of {run.started:%Y-%m-%d %H:%M}", Decision.model_validate_json(run.papers[DECISION])
        )
        for run in runs
        if run.kind == "stuck" and DECISION in run.papers
    ]
