"""Every command, and every kind of run."""

from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from app.commands.apply import job as apply
from app.commands.ask.job import main as ask
from app.commands.challenge import job as challenge
from app.commands.challenge import task_job as challenge_task
from app.commands.consult import job as consult
from app.commands.controls import job as controls
from app.commands.decide import job as decide
from app.commands.dispute import job as dispute
from app.commands.draft import estimate_job as draft_estimate
from app.commands.draft import job as draft
from app.commands.finalize.job import check as finalize_check
from app.commands.finalize.job import ci as finalize_ci
from app.commands.finalize.job import main as finalize
from app.commands.fix import job as fix
from app.commands.on_issue import apply as issue_apply
from app.commands.on_issue import job as on_issue
from app.commands.review.job import main as review
from app.commands.stuck.job import main as stuck
from app.commands.stuck.job import watch as stuck_watch
from app.commands.waive import job as waive
from app.jobs.pull_context import PullContext
from app.jobs.run_context import RunContext
from app.jobs.user_action import UserAction
from app.ledger import runs
from app.ledger.ledger import Address, Ledger
from app.publish.finalize_check import NAME as FINALIZE_CHECK
from app.publish.outbox import say

CommandJob = Callable[[UserAction, Any], Awaitable[None]]
COMMANDS: dict[str, CommandJob] = {
    "review": review.ask,
    "challenge": challenge.ask,
    "draft": draft.ask,
    "consult": consult.ask,
    "finalize": finalize.ask,
    "stuck": stuck.ask,
    "decide": decide.decide,
    "dispute": dispute.ask,
    "dismiss": waive.dismiss,
    "reopen": waive.reopen,
    "override": waive.override,
    "fix": fix.ask,
    "apply": apply.apply,
    "feedback": controls.feedback,
    "status": controls.status,
    "cancel": controls.cancel,
    "pause": controls.pause,
    "resume": controls.pause,
    "help": controls.show_help,
    "mistake": controls.explain_mistake,
}
SAME_ON_ISSUES = ("decide", "dispute", "dismiss", "reopen", "feedback", "status", "cancel", "help", "mistake")
ISSUE_COMMANDS: dict[str, CommandJob] = {
    "review": on_issue.review_it,
    "challenge": on_issue.challenge_it,
    "draft": on_issue.draft_it,
    "consult": on_issue.consult_on_it,
    "apply": issue_apply.apply,
    **{name: COMMANDS[name] for name in SAME_ON_ISSUES},
}
RUNS: dict[type[runs.RunRequest], Callable[[RunContext, Any], Coroutine[Any, Any, None]]] = {
    runs.ReviewRequest: review.run,
    runs.DisputeRequest: dispute.run,
    runs.FixRequest: fix.run,
    runs.AskRequest: ask.run,
    runs.ChallengePlansRequest: challenge.run_on_plans,
    runs.ChallengeTextRequest: challenge.run_on_text,
    runs.ChallengeTaskRequest: challenge_task.run,
    runs.EstimateRequest: draft_estimate.run,
    runs.DraftRequest: draft.run,
    runs.ConsultRequest: consult.run,
    runs.FinalizeRequest: finalize.run,
    runs.StuckRequest: stuck.run,
}
RERUNS: dict[str, Callable[[UserAction], Awaitable[None]]] = {FINALIZE_CHECK: finalize.rerun}

# Each looks at the ledger after a change and moves its own work on, if there is any. Repeating one is harmless.
WATCHERS: tuple[Callable[[PullContext], Awaitable[None]], ...] = (
    draft_estimate.watch,
    challenge_task.watch,
    consult.watch,
    finalize_check.watch,
    finalize_ci.watch,
    stuck_watch.watch,
)


def job_for(command: str, address: Address) -> CommandJob:
    return ISSUE_COMMANDS.get(command, on_issue.decline) if address.is_issue else COMMANDS[command]


def report_failure(ledger: Ledger, run: runs.Run, key: str, body: str) -> None:
    """Say why a run failed, where it was asked for. /finalize runs again at each push, and must not repeat itself."""
    if run.kind == "finalize":
        finalize_check.post_outcome(ledger, None, key, body, asked=bool(run.sender))
    else:
        say(ledger, key, body, thread=run.request.thread)


async def conclude(pr: PullContext, *, new_check: bool = False) -> None:
    """End a job: let each command follow up what has changed, and publish."""
    if pr.ledger.open and not pr.address.queue_commit:
        for watch in WATCHERS:
            await watch(pr)
    await pr.publisher.publish(new_check=new_check)
