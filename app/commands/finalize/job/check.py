"""Keeps the finalize check current. Once asked for, it follows the pull request from push to push."""

from app.jobs.pull_context import PullContext
from app.ledger.finalize_result import FinalizeResult, FinalizeVerdict
from app.ledger.finalizing import Finalizing, PlanReference, PostedVerdict
from app.ledger.ledger import Ledger
from app.ledger.runs import FinalizeRequest
from app.publish.outbox import rewrite, say


def note_started(ledger: Ledger, plan: PlanReference) -> None:
    ledger.finalizing = ledger.finalizing or Finalizing(plan=plan)
    ledger.finalizing.plan = plan
    ledger.finalizing.begin(ledger.head, "running")


def note_result(ledger: Ledger, result: FinalizeResult, key: str, *, asked: bool) -> None:
    """Stores the result, and posts it under `key`."""
    finalizing = ledger.finalizing
    assert finalizing is not None
    finalizing.stage = "done"
    finalizing.result = result
    post_outcome(ledger, result.verdict, key, result.report, asked=asked)


def post_outcome(ledger: Ledger, verdict: FinalizeVerdict | None, key: str, body: str, *, asked: bool) -> None:
    """Posts a verdict or, with none, why the run failed. Unasked, the same outcome again only edits its comment."""
    finalizing = ledger.finalizing
    assert finalizing is not None
    last = finalizing.last
    if last and last.verdict == verdict and not asked:
        rewrite(ledger, last.post, body)
    else:
        say(ledger, key, body)
        finalizing.last = PostedVerdict(verdict=verdict, post=key)


async def watch(pr: PullContext) -> None:
    if _is_behind(pr.ledger):
        await pr.update(_catch_up)


def _is_behind(ledger: Ledger) -> bool:
    """Whether the check is on an earlier commit, or in progress with no run to end it."""
    finalizing = ledger.finalizing
    if finalizing is None:
        return False
    return finalizing.head != ledger.head or (finalizing.stage == "running" and not ledger.is_running("finalize"))


def _catch_up(ledger: Ledger) -> None:
    finalizing = ledger.finalizing
    if finalizing is None or not _is_behind(ledger):
        return
    if finalizing.head == ledger.head:
        finalizing.stage = "unfinished"
        return
    ledger.runs = [run for run in ledger.runs if run.kind != "finalize"]
    if ledger.paused_by or ledger.silent:
        finalizing.begin(ledger.head, "not started")
    else:
        ledger.start_run(FinalizeRequest())
        finalizing.begin(ledger.head, "running")
