"""/panel dispute, and the run in which an arbiter hears it."""

from app.commands.dispute.use_case import check_dispute, hear_dispute, record_dispute
from app.jobs.actors import explain, is_own_thread
from app.jobs.run_context import RunContext
from app.jobs.user_action import UserAction
from app.ledger.actor import Declined
from app.ledger.ledger import Ledger
from app.ledger.runs import DisputeRequest
from app.rendering.render import render
from handlers.commands import DisputeCommand


async def ask(action: UserAction, command: DisputeCommand) -> None:
    def act(ledger: Ledger) -> str | None:
        plan = check_dispute(ledger, command.finding, action.state.documents, command.text)
        if isinstance(plan, Declined):
            return explain(plan, action, command.finding)
        request = DisputeRequest(finding=command.finding, argument=command.text, thread=action.thread)
        return action.start(ledger, request, [plan])

    await action.commit(act)


async def run(context: RunContext, request: DisputeRequest) -> None:
    located = context.ledger.locate(request.finding)
    assert located is not None  # the run is dropped with its plan
    plan, finding = located
    document = await context.document(plan)
    arbitration = await hear_dispute(
        await context.panel(),
        document,
        finding,
        request.argument,
        earlier=request.earlier,
        must_quote=request.in_conversation,
    )
    page = await context.pr.store.shown.page(context.pr.address)

    def record(ledger: Ledger) -> str:
        current = ledger.finding(finding.id)
        was_open = current is not None and current.open
        record_dispute(ledger, finding.id, context.run.sender, request.argument, arbitration)
        announced = arbitration.withdraw and is_own_thread(request.thread, ledger, page, finding.id)
        if not was_open:
            context.say(ledger, render("replies", "closed_during_hearing", finding.id, arbitration))
        elif not announced:
            context.say(ledger, render("replies", "appeal", ledger, finding.id, arbitration))
        return arbitration.ruling

    refreshes = await context.pr.refreshes_for(context.run.plans.values()) if arbitration.withdraw else []
    await context.finish(record, {"plan.md": document.text, "judge.md": arbitration.reason}, lambda _: refreshes)
