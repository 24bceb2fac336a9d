"""The ways past a finding that stands: dispute it, dismiss it, or override the gate."""

from datetime import UTC, datetime

from app.archive import Feedback
from app.commands.dispute.use_case import hear_dispute
from app.jobs.run_context import RunContext
from app.jobs.user_action import UserAction
from app.ledger.findings import Finding, Waiver
from app.ledger.ledger import Ledger
from app.ledger.runs import DisputeRequest
from app.rendering.render import render
from app.store.shown import Page
from handlers.commands import DismissCommand, DisputeCommand, OverrideCommand


def _takes_a_waiver(ledger: Ledger, finding: Finding) -> bool:
    """A decision lapses with its findings, so dismissing its critical is as good as settling it."""
    undecided = any(finding.uid in decision.findings for decision in ledger.open_decisions)
    return finding.severity == "critical" and (finding.kind == "design" or undecided)


def _announced_in(thread: object, ledger: Ledger, page: Page, finding_id: str) -> bool:
    """Whether the finding's own thread, which tells of its closing, is where the command was typed."""
    return ledger.announced.has_thread(finding_id) and page.thread_of(finding_id) == thread


async def dismiss(action: UserAction, command: DismissCommand) -> None:
    page = await action.pr.store.shown.page(action.pr.address)

    def act(ledger: Ledger) -> str | None:
        plan, finding = ledger.locate(command.finding) or (None, None)
        if not (plan and finding and finding.open):
            return render("replies", "no_such_finding", command.finding)
        if _takes_a_waiver(ledger, finding) and not action.may_waive:
            return action.cannot_waive()
        if not action.came_after(ledger, plan.seen_at):
            return render("replies", "changed", action.who)
        finding.waive("dismissed", action.waiver(command.text, plan.version))
        ledger.settle(plan)
        ledger.log(action.who, f"dismissed {finding.id}", command.text)
        return (
            None if _announced_in(action.thread, ledger, page, finding.id) else render("replies", "dismissed", finding)
        )

    await action.commit(act, shared=True)
    finding = action.pr.ledger.finding(command.finding)
    if finding and finding.status == "dismissed" and finding.waiver and finding.waiver.at == action.at:
        about = finding.model_dump(include={"roles", "title"})
        await action.pr.archive.add_feedback(
            Feedback(id=action.id, who=action.who, at=action.at, rating="dismissed", why=command.text, **about)
        )


async def override(action: UserAction, command: OverrideCommand) -> None:
    page = await action.pr.store.shown.page(action.pr.address)

    def act(ledger: Ledger) -> str:
        if not (ledger.files or ledger.hold):
            return render("replies", "nothing_to_override")
        if not action.may_waive:
            return action.cannot_waive()
        if page.fingerprint != ledger.fingerprint and any(map(ledger.reviewing, ledger.files)):
            return render("replies", "wait_to_override", action.who)
        if page.fingerprint != ledger.fingerprint or not action.came_after(ledger, page.since):
            return render("replies", "changed", action.who)
        for plan in ledger.files:
            plan.override = action.waiver(command.text, plan.version)
        ledger.hold_override = action.waiver(command.text, ledger.head) if ledger.hold else None
        ledger.log(action.who, "overrode the gate", command.text)
        return render("replies", "overridden", action.who)

    await action.commit(act, shared=True)


async def dispute(action: UserAction, command: DisputeCommand) -> None:
    def act(ledger: Ledger) -> str | None:
        plan, finding = ledger.locate(command.finding) or (None, None)
        if not (plan and finding and finding.open):
            return render("replies", "no_such_finding", command.finding)
        if plan.version in finding.disputed_on:
            return render("replies", "disputed_already", finding.id)
        # A withdrawal outlives this text, so it must not be won on one that leaves the flaw out.
        if not plan.reviewed and finding.version != plan.version:
            return render("replies", "dispute_unreviewed", finding.id)
        document = action.reading.documents.get(plan.path)
        if document and finding.anchor and document.conceals(finding.anchor.quote):
            return render("replies", "dispute_hidden", finding.id)
        request = DisputeRequest(finding=finding.id, argument=command.text, thread=action.thread)
        return action.start(ledger, request, [plan])

    await action.commit(act)


async def hear(context: RunContext, request: DisputeRequest) -> None:
    finding_id, argument = request.finding, request.argument
    located = context.ledger.locate(finding_id)
    assert located is not None  # the run is dropped with its plan
    document = await context.document(located[0])
    appeal = await hear_dispute(await context.panel(), document, located[1], argument)
    page = await context.pr.store.shown.page(context.pr.address)

    def record(ledger: Ledger) -> str:
        plan, finding = ledger.locate(finding_id) or located
        finding.disputed_on.append(plan.version)
        if appeal.withdraw and finding.open:
            finding.reason = appeal.reason
            finding.refuted_by = appeal.citations
            finding.waive(
                "withdrawn", Waiver(who=context.run.sender, why=argument, at=datetime.now(UTC), version=plan.version)
            )
            ledger.settle(plan)
        ledger.log(
            context.run.sender,
            f"disputed {finding_id}, which {'was withdrawn' if appeal.withdraw else 'stands'}",
            argument,
        )
        if not (appeal.withdraw and _announced_in(request.thread, ledger, page, finding_id)):
            context.say(ledger, render("replies", "appeal", ledger, finding_id, appeal))
        return "withdrawn" if appeal.withdraw else "stands"

    carriers = await context.pr.carriers(context.run.plans.values()) if appeal.withdraw else []
    await context.finish(record, {"plan.md": document.text, "judge.md": appeal.reason}, lambda _: carriers)
