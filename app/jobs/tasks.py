"""What the commands that write a plan from a task share: the task, its questions, and the file on offer."""

from markupsafe import Markup

from app.deliberation.task import Questions, Task
from app.deliberation.writing import IsTaken
from app.jobs.run_context import RunContext
from app.jobs.user_action import UserAction
from app.ledger.ledger import Ledger
from app.ledger.runs import ChallengeTaskRequest, DraftRequest, EstimateRequest, TaskRequest
from app.plans import Document
from app.publish.offers import offer_file
from app.rendering.render import render

WritingRequest = ChallengeTaskRequest | DraftRequest


def visible_text(action: UserAction, text: str) -> str:
    """A task's text, fit to be stored."""
    return Task(text=text).filtered(action.state.setup.privacy).text


def start_task(action: UserAction, ledger: Ledger, request: WritingRequest | EstimateRequest) -> str | None:
    """Start the run, or return the reply that says why not."""
    if not request.text:
        return render("draft", "no_task")
    refusal = action.start(ledger, request)
    if not refusal:
        ledger.stop_waiting(request.kind, action.who)  # their new task takes the place of the one that asked them
    return refusal


def task_of(request: TaskRequest) -> Task:
    return Task(text=request.text, asked=request.asked, answers=request.answers)


def take_answer(action: UserAction, ledger: Ledger, answer: str) -> str | None:
    """Start the run that waits for this person again. It does not wait for anyone else's run of its kind."""
    waiting = ledger.waiting_for(action.who)
    if waiting is None or not answer.strip():  # a reply can be all hidden text
        return None
    if action.state.obstacle:
        return render("replies", "cannot", action.state.obstacle, ledger.address.is_issue)
    ledger.stop_waiting(waiting.kind, action.who)
    ledger.start_run(waiting.request.with_reply(answer), action.who)
    return None


def was_committed(ledger: Ledger, path: str) -> bool:
    """Whether the branch holds a plan at `path`, or once did."""
    return any(plan and plan.blob for plan in (ledger.plans.get(path), ledger.shelved.get(path)))


def taken_paths(context: RunContext) -> IsTaken:
    async def is_taken(path: str) -> bool:
        if was_committed(context.ledger, path):
            return True
        tree = await context.tree()
        return await tree.entry(path) is not None

    return is_taken


async def ask_questions(context: RunContext, request: WritingRequest, asked: Questions) -> None:
    """End the run with the planner's questions."""

    def record(ledger: Ledger) -> str:
        wait_for_answers(context, ledger, request, asked)
        context.say(ledger, render("draft", "questions", asked.questions, context.run.sender))
        return "questions"

    await context.finish(record, asked.artifacts())


def wait_for_answers(context: RunContext, ledger: Ledger, request: WritingRequest, asked: Questions) -> None:
    ledger.start_waiting(request.model_copy(update=asked.waiting_task.model_dump()), context.run.sender)


def offer_draft(context: RunContext, ledger: Ledger, document: Document) -> Markup:
    """Offer the draft as a new file, in place of any other draft that was offered for that path."""
    path = document.path
    same_draft = path in ledger.plans and ledger.plans[path].version == document.digest
    if not same_draft and not was_committed(ledger, path):
        _drop_draft(ledger, path)
    offer = offer_file(ledger, path, document.source.text)
    ledger.proposals[path].head = context.ledger.head  # only there is the path known to be free
    return offer


def _drop_draft(ledger: Ledger, path: str) -> None:
    for plans in (ledger.plans, ledger.shelved):
        if plan := plans.pop(path, None):
            for decision in ledger.decisions_on(plan):
                decision.path = None
                decision.lapsed = True
