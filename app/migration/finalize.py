"""/finalize kept its command as a string of JSON, its last verdict only in a comment, and its check as text."""

import json
from typing import Any


def name_plan_and_verdict(ledger: dict[str, Any]) -> dict[str, Any]:
    stored = ledger.get("finalizing")
    if not isinstance(stored, str):
        return ledger
    if not stored:
        ledger["finalizing"] = None
        return ledger
    command = json.loads(stored)
    ledger["finalizing"] = {
        "plan": {"pull": command.get("pull"), "path": command.get("path")},
        "last": _last_verdict(ledger.get("posts", {})),
    }
    return ledger


def _last_verdict(posts: dict[str, Any]) -> dict[str, str] | None:
    keys = [key for key in posts if key.startswith("finalize.")]
    if not keys:
        return None
    shipped = posts[keys[-1]]["body"].startswith("### SHIP")
    return {"verdict": "SHIP" if shipped else "FIX-FIRST", "post": keys[-1]}


def take_in_the_check(ledger: dict[str, Any]) -> dict[str, Any]:
    """Moves the check from `side_checks`. The facts behind a finished one were never stored, so its text stays."""
    stored = ledger.pop("side_checks", {}).get("Plan Panel / finalize")
    if stored and ledger.get("finalizing"):
        head, check = stored
        state = {"stage": "done", "result": check} if check.get("conclusion") else {"stage": "running"}
        ledger["finalizing"] |= {"head": head, **state}
    return ledger
