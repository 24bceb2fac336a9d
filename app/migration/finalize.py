"""/finalize kept its command as a string of JSON, and its last verdict only in the text of a comment."""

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
