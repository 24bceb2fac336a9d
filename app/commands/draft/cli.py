"""plan-panel draft."""

from dataclasses import replace

from app.commands.draft.cost import affordable_cost
from app.commands.draft.result import DraftResult, DraftVersion
from app.commands.draft.use_case import draft_plan
from app.deliberation.panel import Panel, Refused
from app.deliberation.task import Questions
from app.local import quotes, tasks, terminal
from app.local.decisions import show_decision
from app.local.ledgers import ledger_artifact
from app.local.printing import show_finding
from app.local.project import Project
from app.local.prompts import confirm
from app.local.results import PlanResult, exit_status, results_json
from app.local.session import project_session
from app.local.terminal import say
from app.rendering.render import render

KIND = "draft"


async def draft_task(text: str, answers: list[str], *, ultra: bool, yes: bool, as_json: bool) -> int:
    project = Project.around()
    task = tasks.read_task(project, KIND, text, answers)
    async with project_session(project, KIND, task.text) as session:
        if ultra and not yes:
            _agree_to_spend(session.panel, may_ask=not as_json)
        with terminal.progress() as progress:
            panel = replace(session.panel, progress=progress)
            draft = await draft_plan(panel, task, tasks.taken_paths(project), ultra=ultra)
        if isinstance(draft, Questions):
            return tasks.end_with_questions(session, draft, as_json=as_json)
        kept = draft.kept
        if draft.problem or draft.questions:
            # It stays in the run folder, so that the run that continues it gets the same path.
            record = session.finish(kept.verdict, draft.artifacts())
            name = str(session.folder / "plan.md")
        else:
            # Filed under the plan's path, where its next review or challenge looks for the ledger.
            filed = replace(session, subject=kept.document.path)
            record = filed.finish(kept.verdict, draft.artifacts() | ledger_artifact(kept.local_ledger))
            name = tasks.create_plan(project, kept.document, session)

    review = PlanResult(name, kept.local_ledger, kept.plan, record, session.folder, draft.problem)
    if as_json:
        terminal.print_json(results_json([review]) | _as_json(draft, name) | tasks.spending(record, session))
    else:
        _show(draft, name)
        say(terminal.cost_line(record, session.folder), "dim")
    if draft.problem:
        terminal.complain(draft.problem)
    return exit_status([review])


def _agree_to_spend(panel: Panel, *, may_ask: bool) -> None:
    estimate = render("draft", "go_ultra", affordable_cost(panel, ultra=True))
    if not (may_ask and terminal.interactive()):
        raise Refused(f"{estimate} Add --yes to go ahead.")
    agreed = confirm(f"{estimate} Go ahead?")
    if not agreed:
        raise Refused("Nothing was drafted.")


def _as_json(draft: DraftResult, name: str) -> dict[str, object]:
    return {
        "path": name,
        "converged": draft.converged,
        "stop": draft.stop,
        "rounds": len(draft.reviewed),
        "kept": draft.kept.number,
        "versions": [_version_json(version) for version in draft.versions],
        "grounded": draft.written.grounded,
        "read": draft.written.read,
        "facts": quotes.facts_json(draft.written.facts),
        "code": draft.code.model_dump(),
        "questions": draft.questions.questions if draft.questions else [],
    }


def _version_json(version: DraftVersion) -> dict[str, object]:
    actions = [
        {
            "title": each.finding.title,
            "id": each.finding.id,
            "reason": each.reason,
            "outcome": each.outcome,
            "sources": [quotes.citation_json(citation) for citation in each.citations],
        }
        for each in version.handled
    ]
    return {"verdict": version.verdict, "criticals": version.criticals, "actions": actions}


def _show(draft: DraftResult, name: str) -> None:
    say(f"{draft.kept.verdict} {name}", "bold")
    say(render("draft", "ending", draft))
    if not draft.written.grounded:
        say(render("draft", "ungrounded"), "yellow")
    quotes.show_facts(draft.written.facts)
    for finding in draft.top_actions:
        show_finding(name, finding)
    for decision in draft.decisions:
        show_decision(decision)
    say()
    quotes.show_coverage(draft.code)
    if draft.questions:
        tasks.show_questions(draft.questions)
