"""/panel fix, and the run that writes the edits and offers them."""

from app.commands.fix.use_case import FixResult, findings_to_fix, run_outcome, write_fixes
from app.deliberation.panel import together
from app.jobs.run_context import RunContext
from app.jobs.user_action import UserAction
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.runs import LONGEST_MESSAGE, FixRequest
from app.publish.offers import offer_fixes
from app.rendering.render import render
from handlers.commands import FixCommand


async def ask(action: UserAction, command: FixCommand) -> None:
    await action.commit(lambda ledger: _start(action, ledger, command))


def _start(action: UserAction, ledger: Ledger, command: FixCommand) -> str | None:
    """Start the run, or return the reply that says why not."""
    for finding_id in command.findings:
        finding = ledger.finding(finding_id)
        if not (finding and finding.open):
            return render("replies", "no_such_finding", finding_id)
    candidates = ledger.plans.values() if command.findings else ledger.files or ledger.plans.values()
    plans = [plan for plan in candidates if findings_to_fix(plan, command.findings)]
    if any(ledger.reviewing(plan) for plan in plans or candidates):
        return render("fix", "under_review")
    if not all(plan.reviewed for plan in plans):
        return render("fix", "not_reviewed")
    if not plans:
        return render("fix", "nothing_to_fix", [each.id for plan in candidates for each in plan.open_findings])
    ids = [finding.id for plan in plans for finding in findings_to_fix(plan, command.findings)]
    request = FixRequest(findings=ids, wishes=command.text[:LONGEST_MESSAGE], thread=action.thread)
    return action.start(ledger, request, plans)


async def run(context: RunContext, request: FixRequest) -> None:
    async def fix(plan: Plan) -> FixResult:
        findings = findings_to_fix(plan, request.findings)
        document = await context.document(plan)
        return await write_fixes(await context.panel(), context.ledger, document, findings, request.wishes)

    plans = [context.ledger.plans[path] for path in context.run.plans]
    results = await together(map(fix, plans))

    def record(ledger: Ledger) -> str:
        for index, (plan, result) in enumerate(zip(plans, results, strict=True)):
            waiting = set(ledger.outbox)
            if ledger.has_same_bytes(plan):
                body = _offer_and_report(context, ledger, result)
            else:
                body = render("replies", "superseded", context.run.kind)
            reviews = [post for key, post in ledger.outbox.items() if key not in waiting and post.kind == "review"]
            if reviews and request.thread is None:
                reviews[0].body = str(body)  # it heads the suggestions, so one post says it all
            else:
                context.say(ledger, body, f"result.{index}")
        return run_outcome(results)

    artifacts = {
        f"{number}/{name}" if len(results) > 1 else name: text
        for number, result in enumerate(results, 1)
        for name, text in result.artifacts.items()
    }
    await context.finish(record, artifacts)


def _offer_and_report(context: RunContext, ledger: Ledger, result: FixResult) -> str:
    """Offer the fixes of the findings that nobody has closed meanwhile, and return the comment."""
    still_open = {finding.id for finding in ledger.plans[result.document.path].open_findings}
    result = FixResult(result.document, [fix for fix in result.fixes if fix.finding.id in still_open])
    if not result.fixes:
        return render("fix", "closed_meanwhile")
    offer = offer_fixes(ledger, result.document, result.written) if result.written else ""
    return render("fix", "result", result.fixes, offer, context.spend)
