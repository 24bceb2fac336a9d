"""A challenge's decision held a version in its uid, and a draft's estimate held its task as its background."""

from typing import Any

VERSION_IN_UID = 12


def name_the_challenged_text(decision: dict[str, Any]) -> dict[str, Any]:
    """The uid stays as it is, since other pull requests know the decision by it."""
    if decision.get("origin") == "challenge" and not decision.get("challenged"):
        decision["challenged"] = {"path": decision.get("path"), "version": decision["uid"][:VERSION_IN_UID]}
    return decision


def name_the_task_to_draft(decision: dict[str, Any]) -> dict[str, Any]:
    if decision.get("origin") == "draft" and not decision.get("task_to_draft"):
        decision["task_to_draft"] = decision["background"]
    return decision
