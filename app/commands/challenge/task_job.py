"""/challenge --from-task: offers the challenged plan as a new file, and works people's choices into it."""

from app.commands.challenge.decisions import chosen_edits, record_decisions
from app.commands.challenge.result import ChallengeResult, run_outcome
from app.commands.challenge.use_case import challenge_task
from app.deliberation.task import Questions
from app.deliberation.writing import edited_text, unplaced
from app.jobs import tasks
from app.jobs.pull_context import PullContext
from app.jobs.run_context import RunContext
from app.jobs.user_action import UserAction
from app.ledger import lineage
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.runs import ChallengeTaskRequest
from app.plans import Document
from app.publish.offers import file_offer_id, offer_file
from app.publish.outbox import say
from app.rendering.render import render


async def ask(action: UserAction, text: str) -> None:
    request = ChallengeTaskRequest(text=tasks.visible_text(action, text), requested_at=action.at)
    await action.commit(lambda ledger: tasks.start_task(action, ledger, request))


async def run(context: RunContext, request: ChallengeTaskRequest) -> None:
    result = await challenge_task(await context.panel(), tasks.task_of(request), tasks.taken_paths(context))
    if isinstance(result, Questions):
        return await tasks.ask_questions(context, request, result)
    new_plan = result.new_plan
    assert new_plan is not None
    await context.pr.keep_text(new_plan.revised)
    recorded = result

    def record(ledger: Ledger) -> str:
        nonlocal recorded
        offer = tasks.offer_draft(context, ledger, new_plan.revised)
        recorded = _record_decisions(ledger, result, new_plan.revised, request)
        by_hand = unplaced(result.document, result.edits)
        offer = render("challenge", "drafted", new_plan.written, offer, by_hand, ledger)
        context.say(ledger, render("challenge", "result", recorded, "updated", offer, context.spend, ledger))
        return run_outcome([recorded])

    return await context.finish(record, lambda _: recorded.artifacts())


def _record_decisions(
    ledger: Ledger, result: ChallengeResult, draft: Document, request: ChallengeTaskRequest
) -> ChallengeResult:
    """Put the decisions on a plan that is outside the gate. They pass to the file once that is committed."""
    if not result.decisions:
        return result
    if tasks.was_committed(ledger, draft.path):  # someone took the path while the models worked
        return record_decisions(ledger, result, path=None)
    blank = Plan(path=draft.path, is_file=False, version=draft.digest, seen_at=request.requested_at)
    plan = ledger.plans.setdefault(draft.path, blank)
    recorded = record_decisions(ledger, result, plan.path)
    lineage.follow(ledger, plan, draft)
    return recorded


async def watch(pr: PullContext) -> None:
    """Until a draft is committed, the edits that people choose go into the file on offer."""
    for plan in list(pr.ledger.plans.values()):
        if _is_on_offer(pr.ledger, plan) and (draft := await pr.earlier_text(plan.path, plan.version)):
            await _follow_choices(pr, draft)


def _is_on_offer(ledger: Ledger, plan: Plan) -> bool:
    return not plan.is_file and plan.path in ledger.proposals


async def _follow_choices(pr: PullContext, draft: Document) -> None:
    def offer_again(ledger: Ledger) -> None:
        if text := _text_to_offer(ledger, draft):
            head = ledger.proposals[draft.path].head  # only there is the path known to be free
            offer = offer_file(ledger, draft.path, text)
            ledger.proposals[draft.path].head = head
            body = render("draft", "follows_choices", offer, ledger)
            say(ledger, f"chosen.{file_offer_id(ledger, draft.path, text)}", body)

    if _text_to_offer(pr.ledger, draft):
        await pr.update(offer_again)


def _text_to_offer(ledger: Ledger, draft: Document) -> str | None:
    """The draft with the chosen edits made, unless that is on offer already."""
    plan = ledger.plans.get(draft.path)
    if plan is None or plan.version != draft.digest or not _is_on_offer(ledger, plan):
        return None
    text = edited_text(draft, chosen_edits(ledger, draft))
    return None if text == ledger.proposals[draft.path].content else text
