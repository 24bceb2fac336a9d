"""/consult. Between phases nothing runs: the ledger holds the work, and `watch` takes it up when people have spoken."""

from markupsafe import Markup

from app.commands.consult.use_case import ConsultResult, consult, read_task
from app.deliberation.panel import Refused
from app.deliberation.task import visible_words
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


async def ask(action: UserAction, command: ConsultCommand) -> None:
    try:
        task = read_task(command.text, action.state.setup.privacy)
    except Refused as refusal:
        return await action.refuse(refusal)

    def act(ledger: Ledger) -> str | None:
        old = ledger.consultation
        if old and task in (None, old.task):
            if old.pending:
                return render("consult", "still_waiting", old.pending)
            return action.start(ledger, ConsultRequest())
        if task is None:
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
    if _people_have_spoken(pr.ledger):
        await pr.update(_move_on)


def _people_have_spoken(ledger: Ledger) -> bool:
    state = ledger.consultation
    if state is None or ledger.is_running("consult"):
        return False
    request = state.unexplained(ledger.decisions)
    return state.answered(ledger.decisions) or state.prompted != (request.act.id if request else "")


def _move_on(ledger: Ledger) -> None:
    """Asks which changes are wanted, or starts the next run.

    The answers are taken in the write that starts the run, so a run that fails is not started again.
    """
    state = ledger.consultation
    if state is None or not _people_have_spoken(ledger):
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
    ledger.waiting_runs = [run for run in ledger.waiting_runs if run.kind != "consult"]


def _take_reply(ledger: Ledger, words: str) -> None:
    """Completes the tick that asked for changes with the words of the reply, as an act just after it."""
    state = ledger.consultation
    if state and (request := state.unexplained(ledger.decisions)):
        tick = request.act
        said = {"id": f"{tick.id}+", "received": tick.received + 1e-3, "board": None, "ticked": (OWN_ANSWER,)}
        state.awaited(ledger.decisions)[0].record(tick.model_copy(update={**said, "why": words}))
        state.take_answers(ledger.decisions)


async def run(context: RunContext, request: ConsultRequest) -> None:
    # The reply is stored before the code is fetched, which may fail.
    if request.reply is not None:
        words = visible_words(request.reply, (await context.pr.setup()).privacy)
        await context.pr.update(lambda ledger: _take_reply(ledger, words))
    before = context.pr.ledger.consultation
    assert before is not None
    if before.pending:  # the tick was changed before the reply was read
        return await context.finish(lambda _: "waiting")
    result = await consult(await context.panel(), before)
    return await context.finish(lambda ledger: _record(context, ledger, result), result.artifacts)


def _record(context: RunContext, ledger: Ledger, result: ConsultResult) -> str:
    state = result.consultation
    if asked := result.record(ledger):
        text = render("offers", "file", *result.draft)
        context.say(ledger, render("consult", "paused", state, asked, text, context.spend, ledger))
        return state.phase
    offers = [offer_file(ledger, path, text) for path, text in result.artifacts.items()]
    first, *rest = _packed(offers)
    context.say(ledger, render("consult", "delivered", state, first, context.spend, ledger))
    for number, more in enumerate(rest, 2):
        context.say(ledger, render("consult", "folded", more), f"result{number}")
    return state.phase


def _packed(offers: list[Markup]) -> list[list[Markup]]:
    """Groups the files into as few comments as will hold them whole."""
    comments: list[list[Markup]] = [[]]
    for offer in offers:
        if sum(len(each.encode()) for each in [*comments[-1], offer]) > LONGEST_PART:
            comments.append([])
        comments[-1].append(offer)
    return comments
