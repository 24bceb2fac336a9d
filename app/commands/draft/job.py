"""/panel --from-task."""

from app.commands.draft.use_case import Version, draft, draft_cost
from app.deliberation.writing import Questions, Task
from app.jobs.pull_context import PullContext
from app.jobs.run_context import RunContext
from app.jobs.tasks import ask_questions, committed, offer_draft, start_task, taken_paths, task_of, wait_for_answers
from app.jobs.user_action import UserAction
from app.ledger import lineage
from app.ledger.decisions import Decision, Option
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.runs import DraftRequest, EstimateRequest
from app.plans import place, revise
from app.publish.offers import file_offer_id, offer_file
from app.publish.outbox import say
from app.rendering.render import render
from handlers.commands import DraftCommand

KIND = "draft"
ULTRA, STANDARD = "A", "B"


async def ask(action: UserAction, command: DraftCommand) -> None:
    task = Task(text=command.text).filtered(action.reading.setup.privacy)
    request = EstimateRequest(text=task.text) if command.ultra else DraftRequest(text=task.text)
    await action.commit(lambda ledger: start_task(action, ledger, request))


async def estimate(context: RunContext, request: EstimateRequest) -> None:
    panel = await context.panel()
    task = Task(text=request.text).filtered(panel.privacy)
    await _ask_to_spend(context, task, draft_cost(panel, "ultra"), panel.limit_usd)


async def run(context: RunContext, request: DraftRequest) -> None:
    panel = await context.panel()
    task = task_of(request).filtered(panel.privacy)
    drafted = await draft(panel, task, taken_paths(context), ultra=request.ultra)
    if isinstance(drafted, Questions):
        return await ask_questions(context, task, drafted)
    document = drafted.kept.document
    await context.pr.keep_text(document)

    def record(ledger: Ledger) -> str:
        offer = offer_draft(context, ledger, document)
        carried = panel.config.is_plan(document.path) and _shelve(ledger, drafted.kept)
        if drafted.questions:
            wait_for_answers(context, ledger, task.asking(drafted.questions))
        context.say(
            ledger, render("draft", "result", drafted, offer, carried, context.run.sender, context.spend, ledger)
        )
        return drafted.kept.verdict

    papers = {"task.md": task.text, "review.md": render("draft", "paper", drafted), **drafted.papers}
    return await context.finish(record, papers)


def _shelve(ledger: Ledger, kept: Version) -> bool:
    """On the shelf a plan is outside the gate, and takes up its review and findings when its file appears."""
    path = kept.document.path
    if committed(ledger, path) or not kept.plan.reviewed:
        return False
    ledger.shelved[path] = plan = Plan(path=path, version=kept.plan.version, terms=kept.plan.terms)
    lineage.inherit(ledger, plan, [kept.ledger.snapshot(kept.plan)])
    plan.review = plan.review and plan.review.model_copy(update={"commit": ledger.head})
    for finding in plan.findings:
        finding.raised_in = finding.closed_in = ""  # to the pull request, this is the first review
    return True


async def _ask_to_spend(context: RunContext, task: Task, costs: tuple[float, float], limit: float) -> None:
    options = [
        Option(text=render("draft", "go_ultra", *costs, limit)),
        Option(text=render("draft", "go_standard")),
        Option(text=render("draft", "go_no_further")),
    ]
    # The background is the task itself: whoever ticks sees what they pay for, and `watch` starts from it.
    question, reason = render("draft", "spend"), render("draft", "why_ultra")
    decision = Decision(
        origin=KIND, question=question, background=task.text, options=options, reason=reason, needs_record=False
    )

    def record(ledger: Ledger) -> str:
        asked = [each for each in ledger.open_decisions if each.origin == KIND and each.background == task.text]
        if asked:
            context.say(ledger, render("draft", "still_waiting", asked[0].id))
        else:
            ledger.add_decision(decision)
        return "estimated"

    await context.finish(record, {"task.md": task.text})


async def watch(pr: PullContext) -> None:
    if _ticked_estimate(pr.ledger):
        await pr.update(_go_ahead)
    for plan in list(pr.ledger.plans.values()):
        if not plan.is_file and plan.path in pr.ledger.proposals:
            await _follow_choices(pr, plan)


def _ticked_estimate(ledger: Ledger) -> Decision | None:
    """One draft runs at a time, so a tick waits for the one that is running."""
    if any(run.kind == KIND for run in ledger.runs):
        return None
    return next((d for d in ledger.decisions if d.origin == KIND and d.choice and not d.lapsed), None)


def _go_ahead(ledger: Ledger) -> None:
    while (decision := _ticked_estimate(ledger)) and (choice := decision.choice):
        decision.lapsed = True  # leave to spend is used once
        if choice.letter in (ULTRA, STANDARD):
            ledger.start_run(DraftRequest(text=decision.background, ultra=choice.letter == ULTRA), choice.act.who)


async def _follow_choices(pr: PullContext, plan: Plan) -> None:
    """Until a draft is committed, the edits that people choose go into the file on offer."""
    original = await pr.earlier_text(plan.path, plan.version)
    if original is None:
        return

    def due(ledger: Ledger) -> str | None:
        offered, current = ledger.proposals.get(plan.path), ledger.plans.get(plan.path)
        if not (offered and current and current.version == plan.version) or current.is_file:
            return None
        edits = [edit for decision in ledger.decisions_on(plan) if (edit := decision.chosen_edit)]
        text = revise(original, place(original, edits)[0]).decode()
        return text if text != offered.content else None

    def change(ledger: Ledger) -> None:
        if text := due(ledger):
            head = ledger.proposals[plan.path].head
            offer = offer_file(ledger, plan.path, text)
            ledger.proposals[plan.path].head = head
            say(ledger, f"chosen.{file_offer_id(ledger, plan.path, text)}", render("draft", "follows_choices", offer))

    if due(pr.ledger):
        await pr.update(change)
