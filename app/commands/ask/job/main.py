"""The run that reads one comment, and then answers it, has it heard as a dispute, names a command or stays silent."""

from collections.abc import Callable
from dataclasses import replace

from app.commands.ask.job.history import OUR_NAME, message_of
from app.commands.ask.job.intake import close_thread, say_once, say_out_of_budget
from app.commands.ask.listening import Intent, Message, listen
from app.commands.ask.use_case import answer
from app.commands.dispute.use_case import check_dispute
from app.jobs.run_context import Artifacts, RunContext
from app.ledger.actor import Declined
from app.ledger.ledger import Ledger
from app.ledger.runs import AskRequest, DisputeRequest
from app.llm import NoAnswer
from app.plans import Document
from app.pulls.refusals import explain_for_finding
from app.rendering.render import render
from app.store.worker import Later
from handlers.grammar import usage_of
from handlers.small_talk import asks_one_addressee, unquoted_text

TURN_SECONDS = 1


async def run(context: RunContext, request: AskRequest) -> None:
    _wait_for_turn(context, request)
    if context.ledger.talk_in(request.thread).closed:
        return await context.finish(lambda _: "over the limit")
    message = await message_of(context, request)
    try:
        intent = await listen(await context.panel(with_code=False), context.ledger, message)
    except NoAnswer as failure:
        return await _fail(context, request, failure, quietly=not request.expects_answer)
    if intent.kind == "none" and request.addressed and asks_one_addressee(request.text):
        intent = replace(intent, kind="question")  # it can be for nobody else, whatever the listener says
    if intent.kind == "none":
        return await context.finish(lambda _: "not for the panel")
    if not context.ledger.talk_in(request.thread).may_answer:
        return await _reply(context, request, lambda ledger: close_thread(ledger, request), "over the limit")
    if intent.kind == "command":
        return await _name_command(context, request, intent)
    try:
        act = _pass_to_arbiter if intent.kind == "objection" else _answer
        return await act(context, request, message, intent)
    except NoAnswer as failure:
        return await _fail(context, request, failure, quietly=False)


def _wait_for_turn(context: RunContext, request: AskRequest) -> None:
    """A thread's comments are taken in order, since each may build on the answer to the last."""
    runs = context.ledger.runs
    earlier = [each for each in runs[: runs.index(context.run)] if each.kind == "ask"]
    disputes = [each for each in runs if each.kind == "dispute"]
    if any(each.request.thread == request.thread for each in (*earlier, *disputes)):
        raise Later(TURN_SECONDS)


async def _reply(
    context: RunContext,
    request: AskRequest,
    act: Callable[[Ledger], object],
    result: str,
    kept: Artifacts | None = None,
) -> None:
    """Ends the run with `act`, which counts as one of the thread's answers."""

    def record(ledger: Ledger) -> str:
        ledger.talk_in(request.thread).answered += 1
        act(ledger)
        return result

    await context.finish(record, {"message.md": request.text, **(kept or {})})


async def _answer(context: RunContext, request: AskRequest, message: Message, intent: Intent) -> None:
    document = await _document(context, intent)
    answered = await answer(await context.panel(), context.ledger, document, message, intent)
    # Outside a thread, nothing else shows which comment is being answered.
    asked = "" if request.thread else unquoted_text(request.text)
    body = render("talk", "answer", context.ledger, answered, asked)
    await _reply(context, request, lambda ledger: context.say(ledger, body), "answered", {"answer.md": answered.text})


async def _document(context: RunContext, intent: Intent) -> Document:
    """The plan that is meant or, where there is none, the pull request's description."""
    if intent.path:
        return await context.document(context.ledger.plans[intent.path])
    pr = context.pr
    pull = await pr.fetch()
    return Document.of("description", f"{pull.title}\n\n{pull.body or ''}", (await pr.setup()).privacy)


async def _pass_to_arbiter(context: RunContext, request: AskRequest, message: Message, intent: Intent) -> None:
    assert intent.finding is not None
    finding = intent.finding
    version = context.ledger.plans[intent.path].version
    documents = {intent.path: await _document(context, intent)}
    dispute = DisputeRequest(
        finding=finding.id,
        argument=request.text,
        thread=request.thread,
        in_conversation=True,
        earlier=[each for each in message.earlier if not each.startswith(OUR_NAME)],
    )

    def act(ledger: Ledger) -> None:
        plan = check_dispute(ledger, finding.id, documents, request.text, is_new=intent.new_evidence)
        if not ledger.open:
            context.say(ledger, render("replies", "closed", context.run.sender))
        elif isinstance(plan, Declined):
            topic = f"{plan.name.lower()}.{finding.id}.{version[:12]}.{len(finding.disputed_on)}"
            say_once(ledger, request, topic, explain_for_finding(plan, finding.id))
        elif plan.version != version:
            context.say(ledger, render("replies", "dispute_unreviewed", finding.id))
        elif any(dispute.is_same_work(each.request) for each in ledger.runs):
            context.say(ledger, render("talk", "being_heard", finding.id))
        else:
            ledger.start_run(dispute, context.run.sender, [plan])

    await _reply(context, request, act, "objection")


async def _name_command(context: RunContext, request: AskRequest, intent: Intent) -> None:
    """Talk never gives a command, since a model's reading of it could open the gate or spend money."""
    subject = intent.finding or intent.decision
    usage = usage_of(intent.command, subject.id if subject else "")
    may_be_blocker = intent.finding is None or intent.finding.blocker

    def act(ledger: Ledger) -> None:
        if intent.command == "help":
            context.say(ledger, render("replies", "help", ledger, True))
        elif intent.command == "apply" and not ledger.may_commit:
            context.say(ledger, render("talk", "cannot_commit"))
        else:
            context.say(ledger, render("talk", "command", intent.command, usage, may_be_blocker, ledger.has_override))

    await _reply(context, request, act, "named a command")


async def _fail(context: RunContext, request: AskRequest, failure: NoAnswer, *, quietly: bool) -> None:
    def record(ledger: Ledger) -> str:
        if not quietly and failure.kind == "budget":
            say_out_of_budget(ledger, request)
        elif not quietly:
            context.say(ledger, render("talk", "failed", str(failure)))
        return "failed"

    await context.finish(record)
