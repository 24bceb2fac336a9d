"""What is only a cache, and how long it stays. Everything else about a repository stays until it is purged."""

from app.ledger.ledger import Ledger

DAY = 24 * 3600
ANSWER_SECONDS = 35 * DAY  # a review that ran out of budget goes on in the next month
FINISHED_CHECK_SECONDS = 14 * DAY  # after that, the same result is shown as a new check run
PLANLESS_PULL_SECONDS = 14 * DAY
ORGANISATION_SECONDS = 90 * DAY  # since its shared config was last read

# The next read of the pull request fills these in again, or they matter only while it has a plan.
# Who asked for it and who pushed to it cannot be read again, and decide who may waive a later plan's blocker.
_READ_AGAIN = {
    "address",
    "read_ticket",
    "head",
    "url",
    "author",
    "open",
    "silent",
    "may_commit",
    "converses",
    "looked_in",
    "changed_files",
    "hold",
    "advisory",
    "changed_at",
    "edited",
    "stuck",
}


def seconds_to_keep(ledger: Ledger) -> int:
    """0 is for good. Any field that is not listed above keeps a ledger, so a new one cannot be lost by oversight."""
    if ledger.plans or ledger.model_dump(exclude=_READ_AGAIN, exclude_defaults=True):
        return 0
    return PLANLESS_PULL_SECONDS
