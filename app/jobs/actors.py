"""Turns a person's action on a pull request into what the use cases take, and their refusals into replies."""

from app.jobs.user_action import UserAction
from app.ledger.actor import Actor, Declined
from app.ledger.ledger import Ledger
from app.pulls.refusals import explain_refusal
from app.rendering.render import render
from app.store.shown import Page


def actor_of(action: UserAction) -> Actor:
    """Call it inside `UserAction.commit`, which first finds out where the person may waive."""
    return Actor(
        who=action.who,
        at=action.at,
        may_write=action.access.writes,
        may_waive=action.right.everywhere,
        owned_plans=frozenset(action.right.plans),
        action_id=action.id,
        received=action.received,
    )


def explain(declined: Declined, action: UserAction, finding_id: str = "") -> str:
    """The reply that says why a command did not count."""
    if declined == Declined.PULL_CLOSED and action.pr.address.is_issue:
        return render("issues", "closed_to_changes")
    return explain_refusal(declined, action.who, action.state.setup.config, finding_id, action.right)


def is_own_thread(thread: int | None, ledger: Ledger, page: Page, finding_id: str) -> bool:
    """Whether `thread` is the finding's own. Its closing is announced there, so a command there needs no reply."""
    return ledger.announced.has_thread(finding_id) and page.thread_of(finding_id) == thread
