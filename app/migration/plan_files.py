"""A plan was one file, and held that file's blob and hunks. It now holds a list of files."""

from typing import Any


def list_the_file(plan: dict[str, Any]) -> dict[str, Any]:
    blob = plan.pop("blob", "")
    hunks = plan.pop("hunks", [])
    if blob or hunks:
        plan["files"] = [{"path": plan["path"], "blob": blob, "hunks": hunks}]
    return plan
