"""/challenge: of the pull request's plans, or of another text. `task_job` has /challenge --from-task."""

from collections.abc import Sequence

from app.commands.challenge import task_job
from app.commands.challenge.decisions import record_decisions
from app.commands.challenge.result import ChallengeResult, plan_state, run_outcome
from app.commands.challenge.use_case import challenge_plan
from app.deliberation.panel import together
from app.jobs.plan_finder import read_document
from app.jobs.run_context import RunContext
from app.jobs.subjects import chosen_plans, loose_texts
from app.jobs.user_action import UserAction
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.runs import ChallengePlansRequest, ChallengeTextRequest
from app.plans import Unreadable
from app.publish.offers import offer_edits
from app.rendering.render import render
from handlers.commands import ChallengeCommand


async def ask(action: UserAction, command: ChallengeCommand) -> None:
    if command.text:
        return await task_job.ask(action, command.text)
    paths = (command.path,) if command.path else ()
    try:
        texts = await loose_texts(action, paths)
    except Unreadable as problem:
        return await action.refuse(problem)
    if texts:
        request = ChallengeTextRequest(path=command.path, version=texts[0].digest)
        return await action.commit(lambda ledger: action.start(ledger, request))
    return await action.commit(lambda ledger: _start_on_plans(action, ledger, paths))


def _start_on_plans(action: UserAction, ledger: Ledger, paths: tuple[str, ...]) -> str | None:
    """Start the run, or return the reply that says why not."""
    plans = chosen_plans(action, ledger, paths, [])
    limit = action.pr.settings.max_plans
    if len(plans) > limit:
        return render("challenge", "too_many", len(plans), limit)
    if plans or action.state.obstacle:
        return action.start(ledger, ChallengePlansRequest(), plans)
    problems = [each.problem for each in action.state.found if not paths or {each.path, *each.paths} & set(paths)]
    return render("replies", "problem", problems[0]) if problems else render("challenge", "no_plan")


async def run_on_plans(context: RunContext, _: ChallengePlansRequest) -> None:
    async def challenge(plan: Plan) -> ChallengeResult:
        document = await context.document(plan)
        return await challenge_plan(await context.panel(), context.ledger, document)

    plans = [context.ledger.plans[path] for path in context.run.plans]
    results = await together(map(challenge, plans))
    recorded = list(results)

    def record(ledger: Ledger) -> str:
        for index, plan in enumerate(plans):
            if ledger.has_same_bytes(plan):
                recorded[index] = record_decisions(ledger, results[index], plan.path)
                body = _offer_and_report(context, ledger, recorded[index])
            else:
                recorded[index] = results[index]
                body = render("replies", "superseded", context.run.kind)
            context.say(ledger, body, f"result.{index}")
        return run_outcome(recorded)

    await context.finish(record, lambda _: _artifacts(recorded))


async def run_on_text(context: RunContext, request: ChallengeTextRequest) -> None:
    if request.path:
        document = await read_document(context.pr, await context.tree(), request.path)
    else:
        document = await context.document(Plan(path="description", is_file=False, version=request.version))
    result = await challenge_plan(await context.panel(), context.ledger, document)
    recorded = result

    def record(ledger: Ledger) -> str:
        nonlocal recorded
        recorded = record_decisions(ledger, result, path=None)
        context.say(ledger, _offer_and_report(context, ledger, recorded))
        return run_outcome([recorded])

    await context.finish(record, lambda _: _artifacts([recorded]))


def _offer_and_report(context: RunContext, ledger: Ledger, result: ChallengeResult) -> str:
    """Offer the accepted edits in place of an earlier challenge's, and return the comment."""
    source = f"the challenge of {result.document.path}"
    ledger.proposals.pop(source, None)
    offer = offer_edits(ledger, source, result.document, result.edits) if result.edits else ""
    state = plan_state(result.edits, written=False)
    return render("challenge", "result", result, state, offer, context.spend, ledger)


def _artifacts(results: Sequence[ChallengeResult]) -> dict[str, str]:
    """The files of each challenge, in numbered folders if there are several."""
    files = {}
    for number, result in enumerate(results, 1):
        folder = f"{number}/" if len(results) > 1 else ""
        for name, text in result.artifacts(result.edits).items():
            files[folder + name] = text
    return files
