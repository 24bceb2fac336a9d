"""The record of a piece of stuck work, as the diagnostician is shown it."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from app.commands.stuck.ci_logs import telling_lines
from app.commands.stuck.excerpts import LONG, SHORT, Excerpter, shorten
from app.commands.stuck.hidden_code import HiddenCode
from app.commands.stuck.sources import (
    MOST_CASES,
    EarlierCase,
    FailedCheck,
    PastCommit,
    ReviewedPlan,
    StuckSources,
    WorkNote,
)
from app.config import RepoConfig
from app.deliberation.evidence import brief
from app.deliberation.panel import Panel
from app.deliberation.repository import CREDENTIAL_FILE, Repository
from app.ledger.runs import StuckRequest
from app.plans import compare
from app.rendering.render import render

FILES_LISTED = 30
FILES_COMPARED = 4
LARGEST_COMPARED = 100_000
MOST_FINDINGS = 8
MOST_PLANS = 2
PLAN_CHARS = 16_000


class RecordEntry(BaseModel):
    """Something that happened. Only these can be named as attempts."""

    source: str
    text: str
    is_commit: bool = False
    changes: dict[str, str] = {}
    also_changes_hidden_files: bool = False
    failed_checks: dict[str, str] = {}


@dataclass(frozen=True)
class StuckHistory:
    trigger: str
    tier: str
    record: dict[str, RecordEntry]  # by id: R1, R2 and so on
    cases: dict[str, EarlierCase]  # by id: E1, E2 and so on
    background: Mapping[str, object]  # further sections of the prompt


async def build_history(panel: Panel, request: StuckRequest, sources: StuckSources) -> StuckHistory:
    """Filters and shortens what was gathered, and leaves out whatever belongs to a hidden file."""
    config = panel.config
    changed = [path for commit in sources.commits for path in commit.files]
    excerpt = Excerpter(panel.privacy, HiddenCode(config, {*panel.repository.sizes, *changed}))
    hidden = _hidden_paths(config, sources.commits)
    entries = await asyncio.gather(*(_commit_entry(panel, commit, hidden, excerpt) for commit in sources.commits))
    for note in _sendable(config, hidden, [*sources.notes, WorkNote("the request", request.text, long=True)]):
        if text := excerpt(note.text, LONG if note.long else SHORT):
            entries.append(RecordEntry(source=panel.privacy(note.source), text=text))
    cases = [case.model_copy(update={"chosen": excerpt(case.chosen)}) for case in sources.earlier_cases[-MOST_CASES:]]
    plans = [each for each in sources.plans if not any(map(config.is_hidden, each.plan.paths))]
    return StuckHistory(
        trigger=render("stuck", "trigger", request.trigger),
        tier=render("stuck", "tier", request.tier, sources.tier_raised),
        record={f"R{number}": entry for number, entry in enumerate(entries, 1)},
        cases={f"E{number}": case for number, case in enumerate(cases, 1)},
        background={"this-work": sources.name, **await _about_plans(config, plans, excerpt)},
    )


def _hidden_paths(config: RepoConfig, commits: Sequence[PastCommit]) -> set[str]:
    """The changed files that are hidden, with the names that they had before they were moved."""
    hidden: set[str] = set()
    for commit in reversed(commits):
        for names in commit.files.items():
            if any(config.is_hidden(name) or name in hidden for name in names):
                hidden.update(names)
    return hidden


def _sendable(config: RepoConfig, hidden: set[str], notes: Sequence[WorkNote]) -> list[WorkNote]:
    """Without those that are attached to a file which no model may read, since they tend to quote it."""

    def is_barred(path: str) -> bool:
        return path in hidden or config.is_hidden(path) or CREDENTIAL_FILE.search(path) is not None

    return [note for note in notes if not (note.path and is_barred(note.path))]


async def _commit_entry(panel: Panel, commit: PastCommit, hidden: set[str], excerpt: Excerpter) -> RecordEntry:
    visible = [path for path in commit.files if path not in hidden]
    checks = {
        str(panel.privacy(check.name)): excerpt(_check_text(panel.config, hidden, check)) + await _log(check, excerpt)
        for check in commit.failed_checks
    }
    return RecordEntry(
        source=f"commit {commit.sha[:7]}",
        text=excerpt(commit.message),
        is_commit=True,
        changes=await _changes(panel, commit, visible[:FILES_LISTED]),
        also_changes_hidden_files=len(visible) < len(commit.files),
        failed_checks=checks,
    )


def _check_text(config: RepoConfig, hidden: set[str], check: FailedCheck) -> str:
    annotations = [f"{each.path}: {each.text}" for each in _sendable(config, hidden, check.annotations)]
    if len(annotations) < len(check.annotations):
        annotations.append("It also reports errors in hidden files.")
    return "\n".join([check.output, *annotations])


async def _log(check: FailedCheck, excerpt: Excerpter) -> str:
    if not check.log:
        return ""
    return f"\n\nFrom its log:\n{telling_lines(await asyncio.to_thread(excerpt.whole, check.log))}"


async def _changes(panel: Panel, commit: PastCommit, paths: list[str]) -> dict[str, str]:
    """Each path, the first few with their diffs.

    Whole files are filtered and then compared, since a patch can start inside a private block or a key.
    """
    before = Repository(commit.before, panel.privacy, panel.config)
    after = Repository(commit.after, panel.privacy, panel.config)

    def is_small(path: str) -> bool:
        return max(before.sizes.get(commit.files[path], 0), after.sizes.get(path, 0)) <= LARGEST_COMPARED

    changes = dict.fromkeys(paths, "")
    for path in list(filter(is_small, paths))[:FILES_COMPARED]:
        old = await before.document(commit.files[path])
        if new := await after.document(path):
            changes[path] = shorten(compare(old, new).diff if old else f"New file:\n{new.text}", SHORT)
    return {str(panel.privacy(path)): change for path, change in changes.items()}


async def _about_plans(config: RepoConfig, plans: Sequence[ReviewedPlan], excerpt: Excerpter) -> dict[str, object]:
    blocked = [each for each in plans if each.plan.blockers][:MOST_PLANS]
    decisions = [decision for each in plans for decision in each.decisions]
    return {
        "plans": {each.plan.path: excerpt(await each.read_text() or "", PLAN_CHARS) for each in blocked},
        "findings": _worst_findings(config, plans),
        "settled-by-the-team": [f"{each.question} {choice.text}" for each in decisions if (choice := each.choice)],
    }


def _worst_findings(config: RepoConfig, plans: Sequence[ReviewedPlan]) -> dict[str, object]:
    found = [(finding, each.plan.path) for each in plans for finding in each.plan.open_findings]
    worst = sorted(found, key=lambda pair: pair[0].order)[:MOST_FINDINGS]
    uses = Counter(finding.id for finding, _ in worst)  # in a terminal, each plan numbers its own findings
    shown: dict[str, object] = {}
    for finding, path in worst:
        name = finding.id if uses[finding.id] == 1 else f"{finding.id} of {path}"
        shown[name] = brief(finding, config) | {"failed_fixes": finding.failed_fixes, "returns": finding.returns}
    return shown
