"""/panel --from-task."""

from app.commands.draft.result import DraftVersion
from app.commands.draft.use_case import draft_plan
from app.deliberation.task import Questions
from app.jobs import tasks
from app.jobs.run_context import RunContext
from app.jobs.user_action import UserAction
from app.ledger import lineage
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.runs import DraftRequest, EstimateRequest
from app.rendering.render import render
from handlers.commands import DraftCommand


async def ask(action: UserAction, command: DraftCommand) -> None:
    text = tasks.visible_text(action, command.text)
    request = EstimateRequest(text=text) if command.ultra else DraftRequest(text=text)
    await action.commit(lambda ledger: tasks.start_task(action, ledger, request))


async def run(context: RunContext, request: DraftRequest) -> None:
    panel = await context.panel()
    draft = await draft_plan(panel, tasks.task_of(request), tasks.taken_paths(context), ultra=request.ultra)
    if isinstance(draft, Questions):
        return await tasks.ask_questions(context, request, draft)
    document = draft.kept.document
    await context.pr.keep_text(document)

    def record(ledger: Ledger) -> str:
        offer = tasks.offer_draft(context, ledger, document)
        will_be_a_plan = panel.config.is_plan(document.path) and not tasks.was_committed(ledger, document.path)
        keeps_review = will_be_a_plan and draft.kept.plan.reviewed
        if keeps_review:
            _shelve(ledger, draft.kept)
        if draft.questions:
            tasks.wait_for_answers(context, ledger, request, draft.questions)
        body = render("draft", "result", draft, offer, keeps_review, context.run.sender, context.spend, ledger)
        context.say(ledger, body)
        return draft.kept.verdict

    return await context.finish(record, draft.artifacts())


def _shelve(ledger: Ledger, kept: DraftVersion) -> None:
    """Keep the draft's review and findings outside the gate. The plan takes them up when its file is committed."""
    plan = Plan(path=kept.plan.path, version=kept.plan.version, terms=kept.plan.terms)
    ledger.shelved[plan.path] = plan
    lineage.inherit(ledger, plan, [kept.ledger.snapshot(kept.plan)])
    if plan.review:
        plan.review = plan.review.model_copy(update={"commit": ledger.head})
    for finding in plan.findings:
        # To the pull request, this is the first review.
        finding.raised_in = ""
        finding.closed_in = ""
