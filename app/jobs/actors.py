"""Turns a person's action on a pull request into what the use cases take, and their refusals into replies."""

from app.jobs.user_action import UserAction
from app.ledger.actor import Actor, Declined
from app.ledger.ledger import Ledger
from app.rendering.render import render
from app.store.shown import Page

# The macros of templates/replies.md, by what they take.
ABOUT_THE_PERSON = {
    Declined.NEEDS_WRITE_ACCESS: "needs_write",
    Declined.PLAN_CHANGED: "changed",
    Declined.PULL_CLOSED: "closed",
    Declined.REVIEW_RUNNING: "wait_to_override",
}
ABOUT_THE_FINDING = {
    Declined.NO_OPEN_FINDING: "no_such_finding",
    Declined.DISPUTED_ALREADY: "disputed_already",
    Declined.NO_HEARING_LEFT: "no_hearing_left",
    Declined.EDIT_NOT_REVIEWED: "dispute_unreviewed",
    Declined.QUOTE_HIDDEN: "dispute_hidden",
}


def actor_of(action: UserAction) -> Actor:
    """Call it inside `UserAction.commit`, which first finds out whether the person wrote the plan."""
    return Actor(
        who=action.who,
        at=action.at,
        may_write=action.access.writes,
        may_waive=action.may_waive,
        action_id=action.id,
        received=action.received,
    )


def explain(declined: Declined, action: UserAction, finding_id: str = "") -> str:
    """The reply that says why a command did not count."""
    if declined == Declined.NEEDS_RIGHT_TO_WAIVE:
        return render("replies", "needs_waiver", action.who, action.state.setup.config.waivers)
    if declined == Declined.NOTHING_TO_OVERRIDE:
        return render("replies", "nothing_to_override")
    if declined in ABOUT_THE_FINDING:
        return explain_for_finding(declined, finding_id)
    return render("replies", ABOUT_THE_PERSON[declined], action.who)


def explain_for_finding(declined: Declined, finding_id: str) -> str:
    return render("replies", ABOUT_THE_FINDING[declined], finding_id)


def is_own_thread(thread: int | None, ledger: Ledger, page: Page, finding_id: str) -> bool:
    """Whether `thread` is the finding's own. Its closing is announced there, so a command there needs no reply."""
    return ledger.announced.has_thread(finding_id) and page.thread_of(finding_id) == thread
