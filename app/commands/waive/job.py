"""/panel dismiss, /panel reopen and /panel override."""

from typing import Literal

from app.archive import Feedback
from app.commands.waive import use_case
from app.jobs.actors import actor_of, explain, is_own_thread
from app.jobs.user_action import UserAction
from app.ledger.actor import Declined
from app.ledger.findings import Finding
from app.ledger.gate import would_block
from app.ledger.ledger import Ledger
from app.pulls.cited_files import diagrams_at
from app.rendering.render import render
from handlers.commands import DismissCommand, OverrideCommand, ReopenCommand, undoes_an_override


async def dismiss(action: UserAction, command: DismissCommand) -> None:
    page = await action.pr.store.shown.page(action.pr.address)

    def act(ledger: Ledger) -> str | None:
        result = use_case.dismiss(ledger, actor_of(action), command.finding, command.text)
        if isinstance(result, Declined):
            return explain(result, action, command.finding)
        if is_own_thread(action.thread, ledger, page, result.id):
            return None
        # Its thread gets who and why, so this says something else.
        blockers = [each for plan in ledger.plans.values() for each in plan.blockers]
        return render("replies", "dismissed", result, blockers)

    await action.commit(act, shared=True)
    finding = action.pr.ledger.finding(command.finding)
    if finding and finding.status == "dismissed" and finding.waiver and finding.waiver.at == action.at:
        await _keep_as_feedback(action, finding, "dismissed", command.text)


async def reopen(action: UserAction, command: ReopenCommand) -> None:
    if undoes_an_override(command):
        await _undo_override(action, command.text)
    else:
        await _reopen_finding(action, command)


async def _undo_override(action: UserAction, why: str) -> None:
    def act(ledger: Ledger) -> str:
        result = use_case.undo_override(ledger, actor_of(action), why)
        if result == Declined.PULL_CLOSED and not ledger.address.is_issue:
            return render("waivers", "too_late_to_undo", action.state.pull.merged)
        if isinstance(result, Declined):
            return explain(result, action)
        blockers = [each for plan in ledger.files for each in plan.blockers]
        return render("waivers", "undone", result, action.who, blockers)

    await action.commit(act, shared=True)


async def _reopen_finding(action: UserAction, command: ReopenCommand) -> None:
    page = await action.pr.store.shown.page(action.pr.address)

    def act(ledger: Ledger) -> str | None:
        result = use_case.reopen(ledger, actor_of(action), command.finding, command.text)
        if result == Declined.NOT_SET_ASIDE:
            named = ledger.finding(command.finding)
            return render("replies", "not_set_aside", command.finding, named, ledger.has_override)
        if isinstance(result, Declined):
            return explain(result, action)
        outdated = all(plan.version != result.version for plan in ledger.plans.values())
        if is_own_thread(action.thread, ledger, page, result.id):
            return render("replies", "outdated", result.id) if outdated else None
        return render("replies", "reopened", result, action.who, outdated)

    await action.commit(act, shared=True)
    finding = action.pr.ledger.finding(command.finding)
    if finding and finding.open and finding.waived_at and finding.waived_at >= action.at:
        await _keep_as_feedback(action, finding, "reopened", command.text)


async def _keep_as_feedback(
    action: UserAction, finding: Finding, rating: Literal["dismissed", "reopened"], why: str
) -> None:
    """Teaches later reviews, which get the newest word. Callers go by the ledger, so a repeated job keeps it too."""
    feedback = Feedback(
        id=action.id,
        who=action.who,
        at=finding.waived_at or action.at,
        rating=rating,
        roles=finding.roles,
        title=finding.title,
        why=why,
    )
    await action.pr.archive.add_feedback(feedback)


async def override(action: UserAction, command: OverrideCommand) -> None:
    state = action.state
    page = await action.pr.store.shown.page(action.pr.address)
    diagrams = await diagrams_at(action.pr.client, state.pull.head, state.setup, state.found)

    def act(ledger: Ledger) -> str:
        result = use_case.override(
            ledger, actor_of(action), command.text, shown=page.fingerprint, shown_at=page.since, diagrams=diagrams
        )
        if isinstance(result, Declined):
            return explain(result, action)
        if any(would_block(ledger, plan) for plan in ledger.files):
            return render("waivers", "partly_overridden", result.who, action.right)
        return render("replies", "overridden", result.who)

    await action.commit(act, shared=True)
