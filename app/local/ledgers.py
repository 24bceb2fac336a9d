"""Loads and saves a plan's local ledger: the findings and decisions that run folders remember about it."""

from pathlib import Path

from app.archive import RunRecord
from app.ledger import lineage, regrouping
from app.ledger.local_ledger import LocalLedger
from app.local.folders import LOCAL_LEDGER, saved_ledgers
from app.plans import Document, compare
from app.privacy import PrivacyFilter

SAME_PLAN = 1 / 3  # less than this share of its words changed


def load_ledger(project: str, document: Document, privacy: PrivacyFilter, *, from_stdin: bool = False) -> LocalLedger:
    """The ledger as the newest review, draft or challenge of this plan left it, or else an empty one.

    Pass the document through `LocalLedger.recognise` and `move_to` before using it.
    """
    local_ledger, _ = load_with_run(project, document, privacy, from_stdin=from_stdin)
    return local_ledger


def load_with_run(
    project: str, document: Document, privacy: PrivacyFilter, *, from_stdin: bool = False
) -> tuple[LocalLedger, RunRecord | None]:
    """As `load_ledger`, with the run that saved it."""
    for local_ledger, record in saved_ledgers(project, privacy(document.path)):
        if not from_stdin or _is_same_plan(record, document, privacy):
            return local_ledger, record
    return _from_its_files(project, document, privacy)


def _from_its_files(project: str, document: Document, privacy: PrivacyFilter) -> tuple[LocalLedger, RunRecord | None]:
    """What was saved for the plan's files when each was reviewed alone. The first one's findings keep their ids."""
    paths = [path for path in document.paths if path != document.path]
    saved = [found for path in paths if (found := next(saved_ledgers(project, privacy(path)), None))]
    if not saved:
        return LocalLedger(), None
    (first, record), *others = saved
    ledger = first.ledger
    [plan] = ledger.plans.values()
    regrouping.rename(ledger, plan, document.path)
    ledger.plans = {plan.path: plan}
    for other, _ in others:
        lineage.inherit(ledger, plan, [other.ledger.snapshot(each) for each in other.ledger.plans.values()])
    return first, record


def save_ledger(folder: Path, local_ledger: LocalLedger) -> None:
    """Replaces the ledger of a finished run, which must have had `ledger_artifact` among its files."""
    unfinished = folder / f"{LOCAL_LEDGER}.new"
    unfinished.write_text(local_ledger.model_dump_json(), encoding="utf-8")
    unfinished.replace(folder / LOCAL_LEDGER)


def ledger_artifact(local_ledger: LocalLedger) -> dict[str, str]:
    """The file to give `Session.finish`, so that the next `load_ledger` finds this ledger."""
    return {LOCAL_LEDGER: local_ledger.model_dump_json()}


def _is_same_plan(record: RunRecord, document: Document, privacy: PrivacyFilter) -> bool:
    """Compares the texts, since a plan on standard input has no name to go by."""
    earlier = Document.of(document.path, record.artifacts.get("plan.md", ""), privacy)
    return compare(earlier, document).share < SAME_PLAN
