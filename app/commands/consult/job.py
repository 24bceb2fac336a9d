"""/consult. Between phases nothing runs: the ledger holds the work, and `watch` takes it up when people have spoken."""

from markupsafe import Markup

from app.commands.consult.files import current_text, files_of
from app.commands.consult.use_case import Step, advance, read_task
from app.config import RepoConfig
from app.deliberation.panel import Refused
from app.jobs.pull_context import PullContext
from app.jobs.run_context import RunContext
from app.jobs.user_action import UserAction
from app.ledger.consultation import Consultation
from app.ledger.decisions import OWN_ANSWER
from app.ledger.ledger import Ledger
from app.ledger.runs import ConsultRequest
from app.publish.offers import LONGEST_PART, offer_file
from app.publish.outbox import say
from app.rendering.render import render
from handlers.commands import ConsultCommand

KIND = "consult"
CONTINUE = "continue"


async def ask(action: UserAction, command: ConsultCommand) -> None:
    try:
        task = read_task(command.text, action.reading.setup.privacy)
    except Refused as refusal:
        return await action.refuse(refusal)
    continuing = task.lower() == CONTINUE

    def act(ledger: Ledger) -> str | None:
        old = ledger.consultation
        if old and (continuing or old.task == task):
            return (
                render("consult", "still_waiting", old.pending)
                if old.pending
                else action.start(ledger, ConsultRequest())
            )
        if continuing:
            return render("consult", "nothing_to_continue")
        if refusal := action.start(ledger, ConsultRequest()):
            return refusal
        for decision in old.awaited(ledger.decisions) if old else ():
            decision.lapsed = True
        ledger.consultation = Consultation(task=task)
        _stop_listening(ledger)
        return render("consult", "started", old is not None and old.phase != "done")

    return await action.commit(act)


async def watch(pr: PullContext) -> None:
    if _has_news(pr.ledger):
        await pr.update(_move_on)


def _has_news(ledger: Ledger) -> bool:
    state = ledger.consultation
    if state is None or any(run.kind == KIND for run in ledger.runs):
        return False
    request = state.unexplained(ledger.decisions)
    return state.answered(ledger.decisions) or state.prompted != (request.act.id if request else "")


def _move_on(ledger: Ledger) -> None:
    """Answers are taken in the same write that starts the run, so a run that fails is not started again."""
    state = ledger.consultation
    if state is None or not _has_news(ledger):
        return
    _stop_listening(ledger)
    request = state.unexplained(ledger.decisions)
    state.prompted = request.act.id if request else ""
    acts = [choice.act for decision in state.awaited(ledger.decisions) if (choice := decision.choice)]
    if request:
        listening = ledger.waiting_for(request.act.who) is None
        if listening:
            ledger.start_waiting(ConsultRequest(), request.act.who)
        body = render("consult", "which_changes", request.act.who, state.pending[0], listening)
        say(ledger, f"changes.{request.act.id}", body)
    elif state.take_answers(ledger.decisions):
        ledger.start_run(ConsultRequest(), max(acts, key=lambda act: act.at).who)


def _stop_listening(ledger: Ledger) -> None:
    ledger.waiting_runs = [run for run in ledger.waiting_runs if run.kind != KIND]


def _take_reply(ledger: Ledger, words: str) -> None:
    """A reply completes the tick that asked for changes."""
    state = ledger.consultation
    if state and (request := state.unexplained(ledger.decisions)):
        tick = request.act
        said = {"id": f"{tick.id}+", "received": tick.received + 1e-3, "board": None, "ticked": (OWN_ANSWER,)}
        state.awaited(ledger.decisions)[0].record(tick.model_copy(update={**said, "why": words}))
        state.take_answers(ledger.decisions)


async def run(context: RunContext, request: ConsultRequest) -> None:
    # The reply is stored before the code is fetched, which may fail.
    if request.reply is not None:
        words = (await context.pr.setup()).privacy(request.reply)
        await context.pr.update(lambda ledger: _take_reply(ledger, words))
    before = context.pr.ledger.consultation
    assert before is not None
    if before.pending:  # the tick was changed before the reply was read
        return await context.finish(lambda _: "waiting")
    panel = await context.panel()
    step = await advance(panel, before)
    papers = files_of(step.consultation, panel.config)
    return await context.finish(lambda ledger: _record(context, ledger, step, panel.config), papers)


def _record(context: RunContext, ledger: Ledger, step: Step, config: RepoConfig) -> str:
    state = ledger.consultation = step.consultation.model_copy(deep=True)
    asked = [ledger.add_decision(decision) for decision in step.decisions]
    state.pending = [decision.id for decision in asked]
    if asked:
        text = render("offers", "file", *current_text(state, config))
        context.say(ledger, render("consult", "paused", state, asked, text, context.spend, ledger))
        return state.phase
    offers = [offer_file(ledger, path, text) for path, text in files_of(state, config).items()]
    first, *rest = _packed(offers)
    context.say(ledger, render("consult", "delivered", state, first, context.spend, ledger))
    for number, more in enumerate(rest, 2):
        context.say(ledger, render("consult", "folded", more), f"result{number}")
    return state.phase


def _packed(offers: list[Markup]) -> list[list[Markup]]:
    """As few comments as will hold them whole."""
    comments: list[list[Markup]] = [[]]
    for offer in offers:
        if sum(len(each.encode()) for each in [*comments[-1], offer]) > LONGEST_PART:
            comments.append([])
        comments[-1].append(offer)
    return comments
