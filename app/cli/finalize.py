"""plan-panel finalize."""

from dataclasses import asdict
from pathlib import Path

from app.cli import folders
from app.cli.changes import starting_commit, working_diff
from app.cli.project import STANDARD_INPUT, Project
from app.cli.session import open_session
from app.cli.terminal import FAILED, PASSED, console, one_line, plain, print_json, progress
from app.deliberation.checklist import Basis
from app.deliberation.diffs import Evidence
from app.deliberation.finalize import Audit, audit
from app.ledger.ledger import Ledger
from app.plans import Document
from app.settings import Settings
from app.words.render import render

STYLES = {"not met": "red", "needs a live check": "yellow", "met": "green"}


async def finalize(names: list[str], base: str | None, *, as_json: bool) -> int:
    project, limit = Project.around(), Settings.load().max_plan_kib
    documents = [project.document(name, limit) for name in dict.fromkeys(names)]
    diff = await working_diff(project, starting_commit(project, base), {document.path for document in documents})
    named = [document for name, document in zip(dict.fromkeys(names), documents, strict=True) if name != STANDARD_INPUT]
    ledgers = [ledger for document in named if (ledger := _last_review(project, document))]
    plans = [plan for ledger in ledgers for plan in ledger.plans.values()]
    basis = Basis(
        documents,
        [finding for plan in plans for finding in plan.definition_of_done],
        [decision for ledger in ledgers for decision in ledger.decisions],
        reviewed=any(plan.review for plan in plans),
    )
    with progress() as note:
        async with open_session("finalize", documents[0].path, str(project.root), project.setup, project, note) as run:
            result = await audit(run.desk, basis, diff, {})
            report = render("finalize", "report", result, [], "", "")
            record = run.finish(result.result, {"finalize.md": f"{report}\n"})
    if as_json:
        found = {name: value for name, value in asdict(result).items() if name != "ci"}
        print_json({"result": result.result, **found, "cost_usd": record.cost_usd, "folder": str(run.folder)})
    else:
        _print(result, record.cost_usd, run.folder)
    return PASSED if result.result == "SHIP" else FAILED


def _last_review(project: Project, document: Document) -> Ledger | None:
    reviews = folders.earlier_reviews(str(project.root), project.setup.privacy(document.path))
    return next((notebook.ledger for notebook, _ in reviews), None)


def _print(result: Audit, cost: float, folder: Path) -> None:
    out = console()

    def say(text: str, style: str = "", indent: str = "") -> None:
        out.print(plain(indent + one_line(text), style))

    def cite(evidence: Evidence | None) -> None:
        if evidence:
            removes = " removes" if evidence.removed else ""
            say(f"{evidence.path}:{evidence.line}{removes} {evidence.quote[:200]}", "dim", "  ")

    for each in sorted(result.items, key=lambda each: -list(STYLES).index(each.state)):
        say(f"{each.state}: {each.item.text}", STYLES[each.state])
        if each.state != "met":
            say("The quote given as proof is not in the diff." if each.unproven else each.reason, indent="  ")
        cite(each.evidence)
    for departure in result.departures:
        say(f"{'serious ' if departure.serious else ''}departure: {departure.what}", "yellow")
        cite(departure.evidence)
    for path, why in result.skipped.items():
        say(f"unchecked ({why}): {path}", "yellow")
    out.print(plain(f"\n{render('finalize', 'title', result)}", "bold"))
    say(f"${cost:.2f}, {folder}", "dim")
