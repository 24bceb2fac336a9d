"""The finalize check, as the ledger's facts make it."""

from app.ledger.finalize_result import FinalizeResult
from app.ledger.finalizing import Finalizing
from app.ledger.posts import Check, Conclusion
from app.rendering.render import render

NAME = "Plan Panel / finalize"


def check_of(finalizing: Finalizing) -> Check:
    result = finalizing.result
    if finalizing.stage == "running":
        return Check(conclusion=None, title=render("finalize", "running_title"), report=render("finalize", "running"))
    if isinstance(result, FinalizeResult):
        return Check(conclusion=_conclusion(result), title=result.title, report=result.report)
    if result:
        return result
    why = render("finalize", "not_started" if finalizing.stage == "not started" else "unfinished")
    return Check(conclusion="action_required", title=render("finalize", "not_checked_title"), report=why)


def _conclusion(result: FinalizeResult) -> Conclusion:
    """Unfinished CI, or an item that needs hidden files, makes it neutral: it holds nobody up, and is not green."""
    if result.verdict != "SHIP":
        return "failure"
    return "neutral" if result.having("not checked") or result.unfinished else "success"
