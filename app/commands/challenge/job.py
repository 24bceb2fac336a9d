"""/challenge: of the pull request's plans, of another text, or of a plan that is first written from a task."""

from app.commands.challenge.use_case import ORIGIN, Challenged, binding, challenge, challenge_task, put_to_people
from app.deliberation.panel import together
from app.deliberation.writing import Questions, Task, edited
from app.jobs.plan_finder import read_document
from app.jobs.run_context import RunContext
from app.jobs.subjects import chosen_plans, loose_texts
from app.jobs.tasks import ask_questions, committed, offer_draft, start_task, taken_paths, task_of
from app.jobs.user_action import UserAction
from app.ledger import lineage
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.runs import ChallengePlansRequest, ChallengeTaskRequest, ChallengeTextRequest
from app.plans import Unreadable, place
from app.publish.offers import offer_edits
from app.rendering.render import render
from handlers.commands import ChallengeCommand

KIND = "challenge"


async def ask(action: UserAction, command: ChallengeCommand) -> None:
    if command.text:
        task = Task(text=command.text).filtered(action.reading.setup.privacy)
        request = ChallengeTaskRequest(text=task.text, requested_at=action.at)
        return await action.commit(lambda ledger: start_task(action, ledger, request))
    paths = (command.path,) if command.path else ()
    try:
        loose = await loose_texts(action, paths)
    except Unreadable as problem:
        return await action.refuse(problem)

    def act(ledger: Ledger) -> str | None:
        if loose:
            return action.start(ledger, ChallengeTextRequest(path=command.path, version=loose[0].digest))
        plans, limit = chosen_plans(action, ledger, paths, []), action.pr.settings.max_plans
        if len(plans) > limit:
            return render("challenge", "too_many", len(plans), limit)
        if plans or action.reading.obstacle:
            return action.start(ledger, ChallengePlansRequest(), plans)
        problems = [each.problem for each in action.reading.found if not paths or each.file.path in paths]
        return render("replies", "problem", problems[0]) if problems else render("challenge", "no_plan")

    return await action.commit(act)


async def run_on_plans(context: RunContext, _: ChallengePlansRequest) -> None:
    async def one(plan: Plan) -> Challenged:
        document = await context.document(plan)
        background = binding(document, context.ledger.decisions_on(plan), plan.precedents)
        return await challenge(await context.panel(), document, background)

    plans = [context.ledger.plans[path] for path in context.run.plans]
    results = await together(map(one, plans))

    def record(ledger: Ledger) -> str:
        for number, (plan, challenged) in enumerate(zip(plans, results, strict=True)):
            # Even a rewrapped plan has other lines than the edits were placed on.
            same = plan.path in ledger.plans and ledger.plans[plan.path].blob == plan.blob
            body = _report(context, ledger, challenged, plan.path) if same else render("replies", "superseded", KIND)
            context.say(ledger, body, f"result.{number}")
        return max(results, key=lambda each: each.contested).result

    await context.finish(record, _papers(results))


async def run_on_text(context: RunContext, request: ChallengeTextRequest) -> None:
    if path := request.path:
        document = await read_document(context.pr, await context.tree(), path)
    else:
        document = await context.document(Plan(path="description", is_file=False, version=request.version))
    asked = [decision for decision in context.ledger.decisions if decision.origin == ORIGIN and decision.path is None]
    challenged = await challenge(await context.panel(), document, binding(document, asked))

    def record(ledger: Ledger) -> str:
        context.say(ledger, _report(context, ledger, challenged, None))
        return challenged.result

    await context.finish(record, _papers([challenged]))


async def run_on_task(context: RunContext, request: ChallengeTaskRequest) -> None:
    panel = await context.panel()
    task = task_of(request).filtered(panel.privacy)
    challenged = await challenge_task(panel, task, taken_paths(context))
    if isinstance(challenged, Questions):
        return await ask_questions(context, task, challenged)
    document = edited(panel, challenged.document, challenged.edits)
    await context.pr.keep_text(document)

    def record(ledger: Ledger) -> str:
        offer, path = offer_draft(context, ledger, document), document.path
        if committed(ledger, path) or not challenged.decisions:
            shown = put_to_people(ledger, challenged, None)
        else:
            # Outside the gate for now. Its decisions pass to the file once that is committed.
            seen_at = request.requested_at
            plan = ledger.plans.setdefault(
                path, Plan(path=path, is_file=False, version=document.digest, seen_at=seen_at)
            )
            shown = put_to_people(ledger, challenged, path)
            lineage.follow(ledger, plan, document)
        refused = place(challenged.document, challenged.edits)[1]
        offer = render("challenge", "drafted", challenged.written, offer, refused, ledger)
        context.say(ledger, render("challenge", "result", shown, "updated", offer, context.spend, ledger))
        return challenged.result

    return await context.finish(record, {"task.md": task.text, "revised.md": document.text, **_papers([challenged])})


def _report(context: RunContext, ledger: Ledger, challenged: Challenged, path: str | None) -> str:
    shown = put_to_people(ledger, challenged, path)
    source = f"the challenge of {challenged.document.path}"
    ledger.proposals.pop(source, None)
    offer = offer_edits(ledger, source, challenged.document, challenged.edits) if challenged.edits else ""
    state = "awaiting update" if offer else "unchanged"
    return render("challenge", "result", shown, state, offer, context.spend, ledger)


def _papers(results: list[Challenged]) -> dict[str, str]:
    papers: dict[str, str] = {}
    for number, challenged in enumerate(results, 1):
        folder = f"{number}/" if len(results) > 1 else ""
        papers[f"{folder}plan.md"] = challenged.document.text
        papers[f"{folder}challenge.md"] = render("challenge", "paper", challenged)
    return papers
