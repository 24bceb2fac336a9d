"""Takes each kind of stored document, and its parts, through the steps."""

from app.migration import steps
from app.migration.steps import Json, Step

UNREADABLE = (ValueError, LookupError, TypeError, AttributeError)  # what upgrading a damaged document raises


def _apply(listed: list[Step], document: Json) -> Json:
    for step in listed:
        document = step(document)
    return document


def plan(stored: Json) -> Json:
    if "findings" in stored:
        stored["findings"] = [_apply(steps.FINDING, finding) for finding in stored["findings"]]
    return _apply(steps.PLAN, stored)


def decision(stored: Json) -> Json:
    return _apply(steps.DECISION, stored)


def _upgrade_decisions(holder: Json) -> None:
    if "decisions" in holder:
        holder["decisions"] = [decision(each) for each in holder["decisions"]]


def _upgrade_consultation(holder: Json) -> None:
    if holder.get("consultation"):
        holder["consultation"] = _apply(steps.CONSULTATION, holder["consultation"])


def ledger(stored: Json) -> Json:
    for field in ("plans", "shelved"):
        if field in stored:
            stored[field] = {path: plan(each) for path, each in stored[field].items()}
    _upgrade_decisions(stored)
    _upgrade_consultation(stored)
    return _apply(steps.LEDGER, stored)


def snapshot(stored: Json) -> Json:
    stored["plan"] = plan(stored["plan"])
    _upgrade_decisions(stored)
    return _apply(steps.SNAPSHOT, stored)


def page(stored: Json) -> Json:
    return _apply(steps.PAGE, stored)


def queued_job(stored: Json) -> Json:
    return _apply(steps.QUEUED_JOB, stored)


def run_record(stored: Json) -> Json:
    return _apply(steps.RUN_RECORD, stored)


def local_ledger(stored: Json) -> Json:
    stored["ledger"] = ledger(stored["ledger"])
    return _apply(steps.LOCAL_LEDGER, stored)


def saved_consultation(stored: Json) -> Json:
    _upgrade_decisions(stored)
    _upgrade_consultation(stored)
    return _apply(steps.SAVED_CONSULTATION, stored)


def saved_task(stored: Json) -> Json:
    return _apply(steps.SAVED_TASK, stored)


# The files of a run folder that later runs read, by name.
RUN_FILES: dict[str, Step] = {
    "state.json": local_ledger,
    "consultation.json": saved_consultation,
    "decision.json": decision,
    "task.json": saved_task,
}
