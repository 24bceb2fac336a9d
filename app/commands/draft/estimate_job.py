"""/panel --ultra --from-task: shows the estimate as a decision, and starts the draft once that is ticked."""

from app.commands.draft.cost import DraftCost, affordable_cost
from app.deliberation.task import Task
from app.jobs.pull_context import PullContext
from app.jobs.run_context import RunContext
from app.ledger.decisions import Decision, Option
from app.ledger.ledger import Ledger
from app.ledger.runs import DraftRequest, EstimateRequest
from app.rendering.render import render

ORIGIN = "draft"
# The letters of the options that start a draft.
ULTRA = "A"
STANDARD = "B"


async def run(context: RunContext, request: EstimateRequest) -> None:
    panel = await context.panel()
    task = Task(text=request.text).filtered(panel.privacy)
    decision = _decision(task, affordable_cost(panel, ultra=True))

    def record(ledger: Ledger) -> str:
        asked = next((each for each in ledger.open_decisions if each.task_to_draft == task.text), None)
        if asked:
            context.say(ledger, render("draft", "still_waiting", asked.id))
        else:
            ledger.add_decision(decision)
        return "estimated"

    await context.finish(record, task.artifacts())


def _decision(task: Task, cost: DraftCost) -> Decision:
    return Decision(
        origin=ORIGIN,
        question=render("draft", "spend"),
        background=task.text,  # so that whoever ticks sees what they pay for
        options=[
            Option(text=render("draft", "go_ultra", cost)),
            Option(text=render("draft", "go_standard")),
            Option(text=render("draft", "go_no_further")),
        ],
        reason=render("draft", "why_ultra"),
        task_to_draft=task.text,
        needs_record=False,
    )


async def watch(pr: PullContext) -> None:
    if _ticked_estimates(pr.ledger) and not pr.ledger.is_running(DraftRequest.kind):
        await pr.update(_start_drafts)


def _start_drafts(ledger: Ledger) -> None:
    for decision in _ticked_estimates(ledger):
        if ledger.is_running(DraftRequest.kind):
            return  # one draft runs at a time, so this tick waits
        decision.lapsed = True  # a tick pays for one draft only
        choice = decision.choice
        if choice and choice.letter in (ULTRA, STANDARD):
            ledger.start_run(DraftRequest(text=decision.task_to_draft, ultra=choice.letter == ULTRA), choice.act.who)


def _ticked_estimates(ledger: Ledger) -> list[Decision]:
    return [each for each in ledger.decisions if each.task_to_draft and each.choice and not each.lapsed]
