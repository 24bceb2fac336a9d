"""What the commands that write a plan from a task share: the task, its questions, and the file on offer."""

from markupsafe import Markup

from app.deliberation.writing import Questions, Taken, Task
from app.jobs.run_context import RunContext
from app.jobs.user_action import UserAction
from app.ledger.ledger import Ledger
from app.ledger.runs import ChallengeTaskRequest, DraftRequest, EstimateRequest, TaskRequest
from app.plans import Document
from app.publish.offers import offer_file
from app.rendering.render import render


def start_task(
    action: UserAction, ledger: Ledger, request: ChallengeTaskRequest | DraftRequest | EstimateRequest
) -> str | None:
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
    if waiting is None:
        return None
    if action.reading.obstacle:
        return render("replies", "cannot", action.reading.obstacle)
    ledger.stop_waiting(waiting.kind, action.who)
    ledger.start_run(waiting.request.with_reply(answer), action.who)
    return None


def committed(ledger: Ledger, path: str) -> bool:
    """Whether the branch holds a plan there, or once did."""
    return any(plan and plan.blob for plan in (ledger.plans.get(path), ledger.shelved.get(path)))


def taken_paths(context: RunContext) -> Taken:
    async def taken(path: str) -> bool:
        return committed(context.ledger, path) or await (await context.tree()).entry(path) is not None

    return taken


async def ask_questions(context: RunContext, task: Task, asked: Questions) -> None:
    def record(ledger: Ledger) -> str:
        wait_for_answers(context, ledger, task.asking(asked.questions))
        context.say(ledger, render("draft", "questions", asked.questions, context.run.sender))
        return "questions"

    await context.finish(record, {"task.md": task.text, "questions.md": "\n".join(asked.questions)})


def wait_for_answers(context: RunContext, ledger: Ledger, task: Task) -> None:
    request = context.run.request
    assert isinstance(request, TaskRequest)
    ledger.start_waiting(request.model_copy(update=task.model_dump()), context.run.sender)


def offer_draft(context: RunContext, ledger: Ledger, document: Document) -> Markup:
    """It takes the place of another draft that was offered for that path and never committed."""
    path = document.path
    unchanged = path in ledger.plans and ledger.plans[path].version == document.digest
    if not (committed(ledger, path) or unchanged):
        for plan in filter(None, [ledger.plans.pop(path, None), ledger.shelved.pop(path, None)]):
            for decision in ledger.decisions_on(plan):
                decision.path, decision.lapsed = None, True
    offer = offer_file(ledger, path, document.source.text)
    ledger.proposals[path].head = context.ledger.head  # only there is the path known to be free
    return offer
