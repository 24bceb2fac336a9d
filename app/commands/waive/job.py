"""/panel dismiss and /panel override."""

from app.archive import Feedback
from app.commands.waive import use_case
from app.jobs.actors import actor_of, explain, is_own_thread
from app.jobs.user_action import UserAction
from app.ledger.actor import Declined
from app.ledger.ledger import Ledger
from app.rendering.render import render
from handlers.commands import DismissCommand, OverrideCommand


async def dismiss(action: UserAction, command: DismissCommand) -> None:
    page = await action.pr.store.shown.page(action.pr.address)

    def act(ledger: Ledger) -> str | None:
        result = use_case.dismiss(ledger, actor_of(action), command.finding, command.text)
        if isinstance(result, Declined):
            return explain(result, action, command.finding)
        if is_own_thread(action.thread, ledger, page, result.id):
            return None
        return render("replies", "dismissed", result)

    await action.commit(act, shared=True)
    await _learn_from_dismissal(action, command)


async def _learn_from_dismissal(action: UserAction, command: DismissCommand) -> None:
    """Keeps a dismissal as feedback for later reviews. It goes by the ledger, so that a repeated job keeps it too."""
    finding = action.pr.ledger.finding(command.finding)
    if finding and finding.status == "dismissed" and finding.waiver and finding.waiver.at == action.at:
        feedback = Feedback(
            id=action.id,
            who=action.who,
            at=action.at,
            rating="dismissed",
            roles=finding.roles,
            title=finding.title,
            why=command.text,
        )
        await action.pr.archive.add_feedback(feedback)


async def override(action: UserAction, command: OverrideCommand) -> None:
    page = await action.pr.store.shown.page(action.pr.address)

    def act(ledger: Ledger) -> str:
        result = use_case.override(ledger, actor_of(action), command.text, shown=page.fingerprint, shown_at=page.since)
        if isinstance(result, Declined):
            return explain(result, action)
        return render("replies", "overridden", result.who)

    await action.commit(act, shared=True)
