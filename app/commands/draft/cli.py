"""plan-panel draft."""

from dataclasses import replace

import typer

from app.commands.draft.use_case import Drafted, draft, draft_cost
from app.deliberation.panel import Panel, Refused
from app.deliberation.writing import Questions
from app.local import quotes, tasks, terminal
from app.local.decisions import show_decision
from app.local.folders import LOCAL_LEDGER
from app.local.printing import show_finding
from app.local.project import Project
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
            drafted = await draft(panel, task, tasks.taken_paths(project), ultra=ultra)
        if isinstance(drafted, Questions):
            return tasks.end_with_questions(session, task, drafted.questions, as_json=as_json)
        kept = drafted.kept
        papers = {"task.md": task.text, "review.md": render("draft", "paper", drafted) + "\n", **drafted.papers}
        papers |= tasks.conversation_paper(task, drafted.questions)
        # A draft that is to be continued stays in the run folder, so that the next run takes the same path.
        if drafted.problem or drafted.questions:
            record, name = session.finish(kept.verdict, papers), str(session.folder / "plan.md")
        else:
            papers[LOCAL_LEDGER] = kept.local_ledger.model_dump_json()
            record = replace(session, subject=kept.document.path).finish(kept.verdict, papers)
            name = tasks.create_plan(project, kept.document, session)

    result = PlanResult(name, kept.local_ledger, kept.plan, record, session.folder, drafted.problem)
    if as_json:
        terminal.print_json(results_json([result]) | _as_json(drafted, name) | tasks.spending(record, session))
    else:
        _show(drafted, name)
        say(terminal.cost_line(record, session.folder), "dim")
    if drafted.problem:
        terminal.complain(drafted.problem)
    return exit_status([result])


def _agree_to_spend(panel: Panel, *, may_ask: bool) -> None:
    estimate = render("draft", "go_ultra", *draft_cost(panel, "ultra"), panel.limit_usd)
    if not (may_ask and terminal.interactive()):
        raise Refused(f"{estimate} Add --yes to go ahead.")
    if not typer.confirm(f"{estimate} Go ahead?"):
        raise Refused("Nothing was drafted.")


def _as_json(drafted: Drafted, name: str) -> dict[str, object]:
    versions = [
        {
            "verdict": version.verdict,
            "criticals": version.criticals,
            "actions": [
                {
                    "title": finding.title,
                    **handling.model_dump(include={"id", "outcome", "reason"}),
                    "sources": [quotes.citation_json(each) for each in version.citations.get(finding.id, [])],
                }
                for finding, handling in version.handled
            ],
        }
        for version in drafted.versions
    ]
    return {
        "path": name,
        "converged": drafted.converged,
        "stop": drafted.stop,
        "rounds": len(drafted.reviewed),
        "kept": drafted.kept.number,
        "versions": versions,
        "grounded": drafted.written.grounded,
        "read": drafted.written.read,
        "facts": quotes.facts_json(drafted.written.facts),
        "code": drafted.code.model_dump(),
        "questions": drafted.questions,
    }


def _show(drafted: Drafted, name: str) -> None:
    say(f"{drafted.kept.verdict} {name}", "bold")
    say(render("draft", "ending", drafted))
    if not drafted.written.grounded:
        say(render("draft", "ungrounded"), "yellow")
    quotes.show_facts(drafted.written.facts)
    for finding in drafted.top_actions:
        show_finding(name, finding)
    for decision in drafted.decisions:
        show_decision(decision)
    say()
    quotes.show_coverage(drafted.code)
    if drafted.questions:
        tasks.show_questions(drafted.questions)
