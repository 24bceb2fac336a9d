"""Notes when plans get their first verdict, and when the gate closes and opens, whichever change causes it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from app.ledger import gate
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.timeline import Blocked, FirstReview, Timeline


@contextmanager
def keeping_time(ledger: Ledger, now: datetime) -> Iterator[None]:
    """Notes what the change in its body does to the ledger, as having happened `now`."""
    if ledger.timeline is None and any(plan.review for plan in ledger.known_plans):
        ledger.timeline = Timeline(partial=True)
    yield
    if ledger.address.queue_commit or not ledger.known_plans:
        return
    ledger.timeline = ledger.timeline or Timeline()
    if ledger.timeline.partial:
        return
    for plan in ledger.plans.values():
        if plan.first_review is None:
            _note_first_review(ledger, plan, now)
    _note_gate(ledger, ledger.timeline, now)


def _note_first_review(ledger: Ledger, plan: Plan, now: datetime) -> None:
    review = plan.review
    if review and review.version != plan.baseline:
        seconds = (now - plan.queued_at).total_seconds() if plan.queued_at else None
        plan.first_review = FirstReview(run=review.run, version=review.version, at=now, seconds=seconds)
        plan.queued_at = None
    elif ledger.reviewing(plan):
        plan.queued_at = plan.queued_at or now
    elif not _review_failed(plan):
        plan.queued_at = None


def _review_failed(plan: Plan) -> bool:
    """Whether the author is still waiting for a verdict. Nobody waits for a review that a person stopped."""
    cause = plan.cause
    return cause is not None and not cause.is_waiting and cause.kind not in ("cancelled", "paused")


def _note_gate(ledger: Ledger, timeline: Timeline, now: datetime) -> None:
    """A review in progress changes nothing: a blocked pull request stays blocked until one passes."""
    conclusions = [gate.plan_conclusion(ledger, plan) for plan in ledger.files if plan.review and ledger.open]
    was_blocked = bool(timeline.blocked) and timeline.blocked[-1].until is None
    if any(conclusion in gate.BLOCKING for conclusion in conclusions):
        if not was_blocked:
            timeline.blocked.append(Blocked(since=now))
    elif was_blocked and None not in conclusions:
        timeline.blocked[-1].until = now
