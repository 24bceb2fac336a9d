"""plan-panel finalize: checks the working tree against plans, and prints the result."""

from dataclasses import asdict
from pathlib import Path

from app.commands.finalize.basis import Basis
from app.commands.finalize.cli.changes import starting_commit, working_changes
from app.commands.finalize.slices import narrowed
from app.commands.finalize.use_case import Implementation, finalize
from app.ledger.finalize_result import CodeQuote, FinalizeResult
from app.ledger.ledger import Ledger
from app.local.ledgers import load_ledger
from app.local.plan_files import read_plan
from app.local.project import STANDARD_INPUT, Project
from app.local.session import project_session
from app.local.tasks import spending
from app.local.terminal import FAILED, PASSED, cost_line, one_line, print_json, progress, say
from app.plans import Document
from app.rendering.render import render
from app.settings import Settings

# In the order of printing: what needs work comes last, beside the verdict.
STYLES = {"met": "green", "not checked": "yellow", "needs a live check": "yellow", "not met": "red"}
JSON_FIELDS = ("plans", "reviewed", "amended", "items", "departures", "skipped", "parts")


async def run(names: list[str], base: str | None, *, as_json: bool) -> int:
    project = Project.around()
    basis = await _read_basis(project, names)
    implementation = Implementation(working_changes(project, starting_commit(project, base)))
    with progress() as note:
        async with project_session(project, "finalize", basis.paths[0], note) as session:
            result = await finalize(session.panel, basis, implementation)
            record = session.finish(result.verdict, result.artifacts)
    if as_json:
        print_json(_as_json(result) | spending(record, session))
    else:
        _print(result)
        say(cost_line(record, session.folder), "dim")
    return PASSED if result.verdict == "SHIP" else FAILED


async def _read_basis(project: Project, names: list[str]) -> Basis:
    """The named plans, each with what its last review in this project left on record."""
    max_kib = Settings.load().max_plan_kib
    documents: dict[str, Document] = {}
    ledgers: dict[str, Ledger] = {}
    for name in dict.fromkeys(names):
        document = await read_plan(project, name, max_kib)
        documents[document.path] = document
        saved = load_ledger(str(project.root), document, project.setup.privacy, from_stdin=name == STANDARD_INPUT)
        ledgers[document.path] = saved.ledger
    plans = [plan for ledger in ledgers.values() for plan in ledger.plans.values()]
    decisions = [decision for ledger in ledgers.values() for decision in ledger.decisions]
    basis = Basis(list(documents.values()), plans, decisions)
    return narrowed(basis, [project.path_of(Path(name)) for name in names])


def _as_json(result: FinalizeResult) -> dict[str, object]:
    fields = asdict(result)
    return {"result": result.verdict, **{name: fields[name] for name in JSON_FIELDS}, "code": result.code.model_dump()}


def _print(result: FinalizeResult) -> None:
    for each in sorted(result.items, key=lambda each: list(STYLES).index(each.state)):
        _say_line(f"{each.state}: {each.item.text}", STYLES[each.state])
        if each.hidden:
            _say_line(f"Config hides {', '.join(each.hidden)} from the models.", indent="  ")
        elif each.state != "met":
            _say_line(render("finalize", "unproven") if each.unproven else each.reason, indent="  ")
        if each.evidence:
            _print_quote(each.evidence)
    for departure in result.departures:
        _say_line(f"{'serious ' if departure.serious else ''}departure: {departure.what}", "yellow")
        _print_quote(departure.evidence)
    for path, why in result.skipped.items():
        _say_line(f"unchecked ({why}): {path}", "yellow")
    if result.amended:
        _say_line(f"This change also edits {', '.join(result.amended)}.", "yellow")
    say(render("finalize", "checked", result.code), "dim")
    say(f"\n{result.title}", "bold")


def _print_quote(evidence: CodeQuote) -> None:
    removes = " removes" if evidence.removed else ""
    outside = " (outside the diff)" if evidence.outside else ""
    _say_line(f"{evidence.path}:{evidence.line}{removes} {evidence.quote[:200]}{outside}", "dim", "  ")


def _say_line(text: str, style: str = "", indent: str = "") -> None:
    say(indent + one_line(text), style)
