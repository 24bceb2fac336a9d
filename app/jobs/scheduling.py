"""Starts the automatic review of the plans that lack one, or notes on each why it has to wait."""

from app.jobs.pull_state import PullState
from app.ledger.causes import Cause
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.runs import ReviewRequest
from app.pulls.triggers import awaited_trigger, over_limit_unscreened


def schedule_review(ledger: Ledger, state: PullState, *, retry: bool, in_a_burst: bool) -> None:
    """`retry` also takes up reviews that failed. In a burst of pushes, the review waits a little for the next one."""
    if state.is_older_than(ledger) or not ledger.open or ledger.hold:
        return
    readable = state.documents
    due = [plan for plan in ledger.files if plan.path in readable and _is_due(ledger, plan, retry)]
    cause = _reason_to_wait(ledger, state) or _too_many(ledger, state, due)
    for plan in due:
        # A review that an outage or the budget cut short needs no second invitation.
        interrupted = plan.cause and plan.cause.passes_by_itself
        only_lacks_invitation = cause and cause.lifted_by_asking
        plan.cause = None if interrupted and only_lacks_invitation else cause
    if starting := [plan for plan in due if plan.cause is None]:
        delay = state.pr.settings.settle_seconds if in_a_burst else 0
        ledger.start_run(ReviewRequest(), plans=starting, delay=delay)


def _is_due(ledger: Ledger, plan: Plan, retry: bool) -> bool:
    if plan.up_to_date or plan.ruled_out or plan.exempt or plan.overridden or ledger.reviewing(plan):
        return False
    if plan.cause is None:
        return True
    if plan.cause.needs_asking:
        return False
    return retry or not plan.cause.needs_a_new_event


def _reason_to_wait(ledger: Ledger, state: PullState) -> Cause | None:
    if state.obstacle or ledger.address.queue_commit:
        return state.obstacle
    if state.outsider and not ledger.approved_by:
        return Cause(kind="maintainer")
    if ledger.paused_by:
        return Cause(kind="paused", detail=ledger.paused_by)
    if state.pull.draft:
        return Cause(kind="draft")
    return awaited_trigger(state.setup.config, state.pull)


def _too_many(ledger: Ledger, state: PullState, due: list[Plan]) -> Cause | None:
    if ledger.address.queue_commit:
        return None
    documents = state.documents
    texts = [(plan, documents[plan.path]) for plan in due]
    return over_limit_unscreened(texts, state.pr.settings.max_plans, state.pr.service.models)
