"""Loads and saves a plan's local ledger: the findings and decisions that run folders remember about it."""

import os
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from app.archive import RunRecord
from app.code.tree import Tree
from app.ledger import lineage, regrouping
from app.ledger.local_ledger import LocalLedger
from app.local.folders import LOCAL_LEDGER, SavedLedgers
from app.plans import Document, compare, restore
from app.privacy import PrivacyFilter

SAME_PLAN = 1 / 3  # less than this share of its words changed
MOST_MOVES = 20

Saved = tuple[LocalLedger, RunRecord]


def load_ledger(project: str, document: Document, privacy: PrivacyFilter, *, from_stdin: bool = False) -> LocalLedger:
    """The ledger as the newest review, draft or challenge of this plan left it, or else an empty one.

    Pass the document through `LocalLedger.recognise` and `move_to` before using it.
    """
    local_ledger, _ = load_with_run(project, document, privacy, from_stdin=from_stdin)
    return local_ledger


def load_with_run(
    project: str, document: Document, privacy: PrivacyFilter, *, from_stdin: bool = False, tree: Tree | None = None
) -> tuple[LocalLedger, RunRecord | None]:
    """As `load_ledger`, with the run that saved it."""
    ledgers = SavedLedgers(project, tree)
    if from_stdin:
        earlier = ledgers.of(privacy(document.path))
        return next((each for each in earlier if _is_same_plan(each[1], document, privacy)), (LocalLedger(), None))
    saved = _under_its_names(ledgers, document, privacy) or _before_a_move(ledgers, document, privacy)
    if not saved:
        return LocalLedger(), None
    (first, record), *others = saved
    ledger = first.ledger
    for plan in list(ledger.plans.values()):
        regrouping.rename(ledger, plan, document.path)
        ledger.plans = {plan.path: plan}
        for other, _ in others:
            lineage.inherit(ledger, plan, [other.ledger.snapshot(each) for each in other.ledger.plans.values()])
    return first, record


def _under_its_names(ledgers: SavedLedgers, document: Document, privacy: PrivacyFilter) -> list[Saved]:
    """What was saved for the plan, or for each of its files alone. The first one's findings keep their ids.

    A folder with one file left goes by that file's name, so the newest ledger may be under either.
    """
    subjects = ledgers.subjects

    def newest(paths: Iterable[str]) -> list[Saved]:
        return [found for path in paths if (found := next(ledgers.of(privacy(path)), None))]

    own = newest([document.path])
    parts = [path for path in document.paths if path != document.path]
    if parts and not own:
        return newest(parts)
    inside = [path for path in parts if path.startswith(f"{document.path}/") and privacy(path) in subjects]
    around = [path for path in map(str, PurePosixPath(document.path).parents) if privacy(path) in subjects]
    folders = [each for each in newest(around) if _has_file(each[0], document.path)]
    return sorted([*own, *newest(inside), *folders], key=lambda each: each[1].started, reverse=True)[:1]


def _has_file(local_ledger: LocalLedger, path: str) -> bool:
    return any(path in plan.paths for plan in local_ledger.ledger.plans.values())


def _before_a_move(ledgers: SavedLedgers, document: Document, privacy: PrivacyFilter) -> list[Saved]:
    """What was saved for much the same text, under a name that is no longer in the checkout."""
    project = ledgers.project
    if not os.path.isdir(project):  # noqa: PTH112 (a pull request has no folder, and its name may be too long for one)
        return []
    gone = [path for path in ledgers.subjects if not os.path.lexists(Path(project, path))]
    for path in gone[:MOST_MOVES]:
        found = next(ledgers.of(path), None)
        if found and _is_same_plan(found[1], document, privacy):
            return [found]
    return []


def save_ledger(folder: Path, local_ledger: LocalLedger) -> None:
    """Replaces the ledger of a finished run, which must have had `ledger_artifact` among its files."""
    unfinished = folder / f"{LOCAL_LEDGER}.new"
    unfinished.write_text(local_ledger.model_dump_json(), encoding="utf-8")
    unfinished.replace(folder / LOCAL_LEDGER)


def ledger_artifact(local_ledger: LocalLedger) -> dict[str, str]:
    """The file to give `Session.finish`, so that the next `load_ledger` finds this ledger."""
    return {LOCAL_LEDGER: local_ledger.model_dump_json()}


def _is_same_plan(record: RunRecord, document: Document, privacy: PrivacyFilter) -> bool:
    """Compares the texts, for a plan that has moved or is on standard input, and so has no name to go by."""
    earlier = restore(document.path, record.artifacts.get("plan.md", ""), privacy)
    return compare(earlier, document).share < SAME_PLAN
