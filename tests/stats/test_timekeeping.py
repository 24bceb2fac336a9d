"""The clocks for a first verdict and for time blocked."""

from datetime import UTC, datetime, timedelta

import pytest

from app.ledger.causes import Cause
from app.ledger.ledger import Ledger
from app.ledger.local_ledger import NOWHERE
from app.ledger.plans import Plan
from app.ledger.reviews import Outcome, Review
from app.ledger.runs import ReviewRequest
from app.ledger.timekeeping import keeping_time

START = datetime(2027, 1, 1, tzinfo=UTC)
VAGUE = Review(version="1", whole_version="1", mode="standard", seats={}, vague=True)


def at(ledger, second):
    return keeping_time(ledger, START + timedelta(seconds=second))


@pytest.mark.parametrize(("cause", "seconds"), [("outage", 130), ("cancelled", 30), ("draft", 30)])
def test_an_outage_counts_toward_a_verdict_and_a_wait_for_people_does_not(cause, seconds):
    plan = Plan(path="plan.md", version="1")
    ledger = Ledger(address=NOWHERE, plans={plan.path: plan})
    with at(ledger, 0):
        ledger.start_run(ReviewRequest(), plans=[plan])
    with at(ledger, 10):
        ledger.runs = []
        plan.cause = Cause(kind=cause)
    with at(ledger, 100):
        run = ledger.start_run(ReviewRequest(), plans=[plan])
    with at(ledger, 130):
        ledger.runs = []
        ledger.record(plan, Outcome(review=VAGUE), run.id)
    with at(ledger, 200):
        ledger.start_run(ReviewRequest(), plans=[plan])

    assert plan.first_review.seconds == seconds
    assert [(span.since, span.until) for span in ledger.timeline.blocked] == [(START + timedelta(seconds=130), None)]


def test_no_times_are_made_up_for_a_review_from_before_they_were_kept():
    plan = Plan(path="plan.md", version="1", review=VAGUE)
    ledger = Ledger(address=NOWHERE, plans={plan.path: plan})
    with at(ledger, 0):
        ledger.log("maintainer", "paused")
    assert (ledger.timeline.partial, ledger.timeline.blocked, plan.first_review) == (True, [], None)
