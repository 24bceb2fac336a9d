"""A doubtful file goes to the scoper alone, whose "not a plan" ends the review."""

from app.commands.review.case import Case
from app.commands.review.seating import scope
from app.deliberation.answers import Scope
from app.deliberation.panel import Panel
from app.ledger.reviews import Outcome


async def screen(panel: Panel, case: Case) -> Scope:
    """Shows it the whole text, since an edit alone cannot tell. The same answer seats the panel if it is a plan."""
    for path in case.document.paths:
        panel.require_visible(path)
    # A section named `edit` also limits the seats to what the edit brings in.
    section = "changes-since-merge" if case.needs_whole_panel else "edit"
    subject = {"path": case.document.path, "plan": case.document.text}
    return await scope(panel, {**subject, section: case.changes_since_merge})


def not_a_plan(scoped: Scope) -> Outcome | None:
    """The outcome, if the scoper ended the review. One that still seats a specialist has not."""
    if scoped.is_plan or scoped.seats:
        return None
    return Outcome(review=None, not_a_plan=True, artifacts={"scope.json": scoped.model_dump_json(indent=2)})
