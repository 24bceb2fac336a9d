"""The finalize check. Once asked for, it follows the pull request from push to push."""

from app.commands.finalize.result import FinalizeResult
from app.jobs.pull_context import PullContext
from app.ledger.ledger import Ledger
from app.ledger.posts import Check, Conclusion
from app.ledger.runs import FinalizeRequest
from app.rendering.render import render

CHECK_NAME = "Plan Panel / finalize"


def show_running(ledger: Ledger) -> None:
    _show(ledger, None, render("finalize", "running_title"), render("finalize", "running"))


def show_result(ledger: Ledger, result: FinalizeResult) -> None:
    _show(ledger, _conclusion(result), result.title, result.report)


def _show_not_checked(ledger: Ledger, why: str) -> None:
    _show(ledger, "action_required", render("finalize", "not_checked_title"), why)


def _show(ledger: Ledger, conclusion: Conclusion | None, title: str, report: str) -> None:
    ledger.side_checks[CHECK_NAME] = ledger.head, Check(conclusion=conclusion, title=title, report=report)


def _conclusion(result: FinalizeResult) -> Conclusion:
    """An item that needs hidden files makes it neutral: it holds nobody up, and earns no green check."""
    if result.verdict != "SHIP":
        return "failure"
    return "neutral" if result.having("not checked") else "success"


async def watch(pr: PullContext) -> None:
    if _is_behind(pr.ledger):
        await pr.update(_catch_up)


def _is_behind(ledger: Ledger) -> bool:
    """Whether the check is on an earlier commit, or in progress with no run to end it."""
    if CHECK_NAME not in ledger.side_checks:
        return False
    head, check = ledger.side_checks[CHECK_NAME]
    return head != ledger.head or (check.conclusion is None and not ledger.is_running("finalize"))


def _catch_up(ledger: Ledger) -> None:
    if not _is_behind(ledger):
        return
    if ledger.side_checks[CHECK_NAME][0] == ledger.head:
        _show_not_checked(ledger, render("finalize", "unfinished"))
        return
    ledger.runs = [run for run in ledger.runs if run.kind != "finalize"]
    if ledger.paused_by or ledger.silent:
        _show_not_checked(ledger, render("finalize", "not_started"))
    else:
        ledger.start_run(FinalizeRequest())
        show_running(ledger)
