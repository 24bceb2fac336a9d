"""plan-panel challenge."""

from dataclasses import dataclass, replace
from pathlib import Path

from app.archive import RunRecord
from app.commands.challenge.use_case import Challenged, Exchange, challenge, challenge_task, put_to_people
from app.deliberation.writing import Questions, edited
from app.ledger.local_ledger import LocalLedger
from app.local import quotes, tasks, terminal
from app.local.decisions import ask_decision, show_decision
from app.local.project import STANDARD_INPUT, Project
from app.local.session import Session, project_session
from app.local.terminal import BadInput, one_line, say
from app.plans import Document, Edit, patch, place, revise
from app.rendering.render import render
from app.settings import Settings

KIND = "challenge"
PATCH = "changes.patch"


@dataclass(frozen=True)
class Delivery:
    """Where the plan is, and what became of its edits."""

    name: str
    state: str
    revised: Path | None = None
    patch: Path | None = None


async def challenge_file(name: str, *, apply: bool, as_json: bool) -> int:
    if apply and name == STANDARD_INPUT:
        raise BadInput("--apply needs a file, not standard input.")
    project = Project.around(None if name == STANDARD_INPUT else Path(name))
    document = project.document(name, Settings.load().max_plan_kib)
    async with project_session(project, KIND, document.path) as session:
        with terminal.progress() as progress:
            challenged = await challenge(replace(session.panel, progress=progress), document, {})
        challenged = _hear_people(challenged, as_json=as_json)
        placed, refused = place(document, _edits(challenged))
        record = _finish(session, challenged, {PATCH: patch(document, placed)} if placed else {})
        delivery = Delivery(name, "unchanged")
        if placed:
            delivery = _deliver(session, name, document, revise(document, placed), apply=apply)
    return _conclude(session, record, challenged, delivery, refused, as_json=as_json)


async def challenge_from_task(text: str, answers: list[str], *, as_json: bool) -> int:
    project = Project.around()
    task = tasks.read_task(project, KIND, text, answers)
    async with project_session(project, KIND, task.text) as session:
        with terminal.progress() as progress:
            challenged = await challenge_task(
                replace(session.panel, progress=progress), task, tasks.taken_paths(project)
            )
        if isinstance(challenged, Questions):
            return tasks.end_with_questions(session, task, challenged.questions, as_json=as_json)
        challenged = _hear_people(challenged, as_json=as_json)
        document = edited(session.panel, challenged.document, _edits(challenged))
        record = _finish(session, challenged, {"task.md": task.text, "revised.md": document.text})
        delivery = Delivery(tasks.create_plan(project, document, session), "updated")
    refused = place(challenged.document, _edits(challenged))[1]
    return _conclude(session, record, challenged, delivery, refused, as_json=as_json)


def _hear_people(challenged: Challenged, *, as_json: bool) -> Challenged:
    challenged = put_to_people(LocalLedger().ledger, challenged, challenged.document.path)
    if as_json:
        return challenged
    for exchange in challenged.conflicts:
        _show_conflict(exchange)
    for decision in challenged.decisions:
        if terminal.interactive():
            ask_decision(decision, challenged.document.digest)
        else:
            show_decision(decision)
    if challenged.conflicts or challenged.decisions:
        print()
    return challenged


def _edits(challenged: Challenged) -> list[Edit]:
    return [*challenged.edits, *(edit for decision in challenged.decisions if (edit := decision.chosen_edit))]


def _finish(session: Session, challenged: Challenged, papers: dict[str, str]) -> RunRecord:
    trace = session.panel.privacy(render("challenge", "paper", challenged) + "\n")  # it holds what was typed
    return session.finish(challenged.result, {"plan.md": challenged.document.text, "challenge.md": trace, **papers})


def _deliver(session: Session, name: str, document: Document, revised: bytes, *, apply: bool) -> Delivery:
    # A whole copy would have to hold either the private values or their placeholders. The patch holds neither.
    copy = None if document.withheld else session.folder / f"revised{Path(document.path).suffix}"
    if copy:
        copy.write_bytes(revised)
    if apply:
        try:
            if Path(name).read_bytes() != revise(document, []):
                raise BadInput(f"{name} changed meanwhile, and was left alone. The edits are in {session.folder}.")
            Path(name).write_bytes(revised)
        except OSError as error:
            raise BadInput(f"{name}: {error.strerror}. The edits are in {session.folder}.") from None
    return Delivery(name, "updated" if apply else "awaiting update", copy, session.folder / PATCH)


def _conclude(
    session: Session,
    record: RunRecord,
    challenged: Challenged,
    delivery: Delivery,
    refused: list[Edit],
    *,
    as_json: bool,
) -> int:
    if as_json:
        terminal.print_json(_as_json(challenged, delivery, refused) | tasks.spending(record, session))
    else:
        _show(challenged, delivery, refused)
        say(terminal.cost_line(record, session.folder), "dim")
    held = any(decision.open and decision.priority == "high" for decision in challenged.decisions)
    return terminal.UNSETTLED if held else terminal.PASSED


def _show_conflict(exchange: Exchange) -> None:
    point = exchange.point
    say(f"\nConflict ({point.priority}): {one_line(point.title)}", "bold")
    if exchange.anchor:
        say(f"   > {exchange.anchor.quote}", "italic")
    for label, text in exchange.grounds.items():
        say(f"   {label}: {one_line(text)}")
    _show_proof(exchange)


def _show_proof(exchange: Exchange) -> None:
    quotes.show_citations(exchange.finding.citations)
    if exchange.finding.missing:
        say(f"   A search of the repository did not find {exchange.finding.missing}.", "cyan")
    if exchange.rebuttal:
        say("   The author's proof:")
        quotes.show_citations(exchange.rebuttal)


def _show(challenged: Challenged, delivery: Delivery, refused: list[Edit]) -> None:
    lines = [f"{render('challenge', 'tally', challenged)}."]
    if not challenged.contested:
        lines.append(str(render("challenge", "no_call")))
    if challenged.written and not challenged.written.grounded:
        lines.append(str(render("draft", "ungrounded")))
    if delivery.state == "awaiting update":
        lines.append(f"The edits are in {delivery.revised or delivery.patch}; --apply makes them in the plan.")
    lines += [f"To make by hand, at “{edit.quote}”: {edit.replacement or 'remove it.'}" for edit in refused]
    say(f"{delivery.name}: {delivery.state}", "bold")
    for line in lines:
        say(one_line(line))
    quotes.show_facts(challenged.written.facts if challenged.written else [])
    for each in challenged.exchanges:
        if not each.conflict and (each.finding.citations or each.finding.missing or each.rebuttal):
            say(one_line(f"{each.response.id} ({each.response.outcome}): {each.point.title}"))
            _show_proof(each)
    quotes.show_coverage(challenged.code)


def _as_json(challenged: Challenged, delivery: Delivery, refused: list[Edit]) -> dict[str, object]:
    points = [
        {
            "id": each.response.id,
            **each.point.model_dump(exclude={"proof"}),
            "sources": [quotes.citation_json(citation) for citation in each.finding.citations],
            "missing": each.finding.missing or None,
            "quote": each.anchor and each.anchor.quote,
            "line": each.anchor and each.anchor.line,
            "outcome": each.response.outcome,
            "answer": each.answer,
            "answer_sources": [quotes.citation_json(citation) for citation in each.rebuttal],
            "edits": [vars(edit) for edit in each.edits],
            "decision": each.decision and each.decision.id,
        }
        for each in challenged.exchanges
    ]
    shown = {"id", "question", "background", "options", "recommended", "reason", "priority"}
    return {
        "path": delivery.name,
        "state": delivery.state,
        "revised": delivery.revised and str(delivery.revised),
        "patch": delivery.patch and str(delivery.patch),
        "points": points,
        "conflicts": [
            {"id": each.response.id, **{label.lower(): text for label, text in each.grounds.items()}}
            for each in challenged.conflicts
        ],
        "decisions": [decision.model_dump(mode="json", include=shown) for decision in challenged.decisions],
        "by_hand": [vars(edit) for edit in refused],
        "grounded": challenged.written and challenged.written.grounded,
        "facts": quotes.facts_json(challenged.written.facts if challenged.written else []),
        "code": challenged.code.model_dump(),
        "questions": [],
    }
