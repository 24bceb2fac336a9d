"""/stuck kept a trigger's subject in one string, and a finding's counts in a pair."""

from typing import Any

SUBJECT_FIELDS = {"survived": "finding", "returned": "finding", "ci": "check", "idle": "minutes"}


def name_the_fields(ledger: dict[str, Any]) -> dict[str, Any]:
    for run in ledger.get("runs", []):
        _name_subject(run["request"].get("trigger", {}))
    if "impasse" not in ledger:
        return ledger
    state = ledger["stuck"] = ledger.pop("impasse")
    _name_subject(state.get("trigger", {}))
    state["at_restart"] = {
        uid: {"failed_fixes": failed_fixes, "returns": returns}
        for uid, (failed_fixes, returns) in state.pop("forgiven", {}).items()
    }
    return ledger


def _name_subject(trigger: dict[str, Any]) -> None:
    if subject := trigger.pop("subject", ""):
        field = SUBJECT_FIELDS[trigger["kind"]]
        trigger[field] = int(subject) if field == "minutes" else subject
