"""plan-panel ask: one question about a plan, or one objection to a finding of its last review."""

from app.commands.ask.listening import Intent, Message, listen
from app.commands.ask.use_case import Answer, answer
from app.commands.dispute.use_case import check_dispute, hear_dispute, record_dispute
from app.commands.review.case import ReviewOptions
from app.commands.review.cli.responses import explain
from app.commands.review.cli.subjects import Subject, select_files
from app.deliberation.panel import Panel
from app.ledger.actor import Declined
from app.ledger.runs import LONGEST_MESSAGE
from app.local import terminal
from app.local.ledgers import ledger_artifact
from app.local.locks import PlanLocks
from app.local.quotes import citation_json, show_citations
from app.local.session import open_session
from app.local.tasks import spending
from app.local.terminal import BadInput
from app.plans import Document
from app.rendering.render import render
from app.settings import Settings


async def run(name: str, question: str, *, as_json: bool) -> int:
    with PlanLocks() as locks:
        selection = await select_files([name], ReviewOptions(), Settings.load().max_plan_kib, locks)
        [subject] = selection.subjects
        message = _message(subject, question)
        if review := subject.plan.review:
            subject.plan.terms = review.terms  # its flags are not typed again here
        with terminal.progress() as progress:
            opening = open_session("ask", subject.plan.path, subject.project, subject.setup, subject.tree, progress)
            async with opening as session:
                result, answered = await _respond(session.panel, subject, message)
                artifacts = {"message.md": message.text, "answer.md": answered.text}
                if result != "answered":
                    artifacts |= {"plan.md": subject.document.text} | ledger_artifact(subject.local_ledger)
                record = session.finish(result, artifacts)

    if as_json:
        sources = [citation_json(each) for each in answered.citations]
        shown = {"result": result, "answer": answered.text, "sources": sources, "unproved": answered.unproved}
        terminal.print_json(shown | spending(record, session))
        return terminal.PASSED
    terminal.say(terminal.one_line(answered.text))
    show_citations(answered.citations)
    if answered.unproved:
        terminal.say(render("talk", "unproved"), "yellow")
    terminal.say(f"\n{terminal.cost_line(record, session.folder)}", "dim")
    return terminal.PASSED


def _message(subject: Subject, question: str) -> Message:
    if question == "-":
        raise BadInput("Only the plan can come from standard input. Type the question after the file's name.")
    if len(question) > LONGEST_MESSAGE:
        raise BadInput(f"The question is over the limit of {LONGEST_MESSAGE:,} characters.")
    typed = question.encode(errors="replace").decode()
    text = Document.of("comment", typed, subject.setup.privacy).text.strip()
    if not text:
        raise BadInput("The question is empty.")
    return Message(who="the author", text=text, addressed=True)


async def _respond(panel: Panel, subject: Subject, message: Message) -> tuple[str, Answer]:
    """The result in a word, and what to show. Whatever is not an objection is a question here."""
    ledger = subject.ledger
    has_history = subject.plan.findings or ledger.decisions
    intent = await listen(panel, ledger, message) if has_history else Intent("question")
    if intent.kind != "objection" or intent.finding is None:
        return "answered", await answer(panel, ledger, subject.document, message, intent)
    finding = intent.finding
    documents = {subject.plan.path: subject.document}
    checked = check_dispute(ledger, finding.id, documents, message.text, is_new=intent.new_evidence)
    if isinstance(checked, Declined):
        raise BadInput(explain(checked, ledger, finding.id))
    arbitration = await hear_dispute(panel, subject.document, finding, message.text, must_quote=True)
    record_dispute(ledger, finding.id, terminal.user(), message.text, arbitration)
    text = f"{finding.id} {'is withdrawn' if arbitration.withdraw else 'stands'}. {arbitration.reason}"
    return arbitration.ruling, Answer(text, arbitration.citations, unproved=False)
