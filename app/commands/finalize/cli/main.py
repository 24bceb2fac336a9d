"""Checks the working tree against plans, and prints the result."""

from dataclasses import asdict

from app.commands.finalize.checklist import Basis
from app.commands.finalize.cli.changes import starting_commit, working_diff
from app.commands.finalize.diffs import Evidence
from app.commands.finalize.use_case import Audit, audit
from app.ledger.ledger import Ledger
from app.local import folders
from app.local.project import STANDARD_INPUT, Project
from app.local.session import project_session
from app.local.terminal import FAILED, PASSED, cost_line, one_line, print_json, progress, say
from app.plans import Document
from app.rendering.render import render
from app.settings import Settings

STYLES = {"not met": "red", "needs a live check": "yellow", "not checked": "yellow", "met": "green"}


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
        async with project_session(project, "finalize", documents[0].path, note) as run:
            result = await audit(run.panel, basis, diff, {})
            report = render("finalize", "report", result, [], "", "")
            record = run.finish(result.result, {"finalize.md": f"{report}\n"})
    if as_json:
        found = {name: value for name, value in asdict(result).items() if name != "ci"}
        found["code"] = result.code.model_dump()
        print_json({"result": result.result, **found, "cost_usd": record.cost_usd, "folder": str(run.folder)})
    else:
        _print(result)
        say(cost_line(record, run.folder), "dim")
    return PASSED if result.result == "SHIP" else FAILED


def _last_review(project: Project, document: Document) -> Ledger | None:
    reviews = folders.earlier_reviews(str(project.root), project.setup.privacy(document.path))
    return next((local_ledger.ledger for local_ledger, _ in reviews), None)


def _say_line(text: str, style: str = "", indent: str = "") -> None:
    say(indent + one_line(text), style)


def _print(result: Audit) -> None:
    def cite(evidence: Evidence | None) -> None:
        if evidence:
            removes = " removes" if evidence.removed else ""
            outside = " (outside the diff)" if evidence.outside else ""
            _say_line(f"{evidence.path}:{evidence.line}{removes} {evidence.quote[:200]}{outside}", "dim", "  ")

    for each in sorted(result.items, key=lambda each: -list(STYLES).index(each.state)):
        _say_line(f"{each.state}: {each.item.text}", STYLES[each.state])
        if each.hidden:
            _say_line(f"Config hides {', '.join(each.hidden)} from the models.", indent="  ")
        elif each.state != "met":
            _say_line(render("finalize", "unproven") if each.unproven else each.reason, indent="  ")
        cite(each.evidence)
    for departure in result.departures:
        _say_line(f"{'serious ' if departure.serious else ''}departure: {departure.what}", "yellow")
        cite(departure.evidence)
    for path, why in result.skipped.items():
        _say_line(f"unchecked ({why}): {path}", "yellow")
    say(render("finalize", "checked", result.code), "dim")
    say(f"\n{render('finalize', 'title', result)}", "bold")
