"""Convenes the quorum on a checkout's record, and prints its options."""

from collections.abc import Sequence
from pathlib import Path

from app.archive import RunRecord
from app.commands.stuck.cli import record as stuck_record
from app.commands.stuck.history import LONG, Entry, StuckHistory, excerpt
from app.commands.stuck.use_case import MOST_USD, Result, convene_quorum, on_budget
from app.ledger.stuck import Trigger
from app.llm import InMemoryLimit
from app.local import folders, quotes
from app.local.decisions import ask_decision, show_decision
from app.local.project import Project
from app.local.session import SavedFiles, Session, project_session
from app.local.terminal import PASSED, UNSETTLED, BadInput, interactive, print_json, progress, say
from app.rendering.render import render


async def stuck(text: str, tier: str | None, logs: Sequence[Path], *, as_json: bool) -> int:
    if tier == "standard":
        advice = render("stuck", "climb")
        if as_json:
            print_json({"result": "climb", "advice": advice, "cost_usd": 0})
        else:
            say(advice)
        return PASSED
    project = Project.around()
    history = await _gather(project, text, tier, logs)
    subject = excerpt(project.setup.privacy, text) or "stuck"
    with progress() as note:
        async with project_session(project, "stuck", subject, note) as session:
            usd = min(MOST_USD, session.panel.limit_usd)
            saved = SavedFiles(session.settings.data_dir, session.project)
            result = await convene_quorum(
                on_budget(session.panel, InMemoryLimit(usd, "one quorum"), usd, saved), history
            )
            if result.decision:
                result.decision.id = "D1"
            run = session.finish("options" if result.decision else "question", _papers(result))
    if as_json:
        print_json(_data(result, run, session))
    else:
        _show(result, run, session)
    return PASSED if result.decision else UNSETTLED


async def _gather(project: Project, text: str, tier: str | None, logs: Sequence[Path]) -> StuckHistory:
    privacy, runs = project.setup.privacy, stuck_record.recent_runs()
    entries = [
        *await stuck_record.commits(project),
        *stuck_record.reviews(runs, privacy),
        *stuck_record.logs(logs, privacy),
    ]
    if request := excerpt(privacy, text, LONG):
        entries.append(Entry(source="the request", text=request))
    if not entries:
        raise BadInput("There is no commit, earlier run or log to go on. Say what you want and what you have tried.")
    trigger, whose = render("stuck", "trigger", Trigger()), render("stuck", "tier", tier, False)
    return StuckHistory(trigger, whose, entries, stuck_record.earlier_cases(runs))


def _papers(result: Result) -> dict[str, str]:
    papers = {"statement.md": str(render("stuck", "statement", result)), **result.papers()}
    if result.decision:
        papers[stuck_record.DECISION] = result.decision.model_dump_json(indent=2)
    return papers


def _data(result: Result, run: RunRecord, session: Session) -> dict[str, object]:
    decision = result.decision
    options = decision.lettered if decision else {}
    return {
        "result": run.result,
        "question": result.statement.question_for_people,
        "options": {letter: option.model_dump(exclude={"edit"}) for letter, option in options.items()},
        "recommended": decision.recommended if decision else "",
        "reason": decision.reason if decision else "",
        "statement": result.statement.model_dump(),
        "facts": quotes.facts_json(result.facts),
        "code": result.code.model_dump(),
        "sources": {key: entry.source for key, entry in result.history.record.items()},
        "answered": list(result.answers),
        "silent": result.silent,
        "unaffordable": result.unaffordable,
        "cost_usd": run.cost_usd,
        "folder": str(session.folder),
    }


def _show(result: Result, run: RunRecord, session: Session) -> None:
    decision = result.decision
    for attempt in result.statement.attempts:
        source = result.history.record[attempt.entry].source
        say(f"Tried ({source}): {attempt.approach} {attempt.why_it_failed}")
    quotes.show_facts(result.facts)
    if decision is None:
        say(f"No quorum: this needs a person. {result.statement.question_for_people}", "bold")
    else:
        (ask_decision if interactive() else show_decision)(decision)
        say(f"\n{render('stuck', 'members', result)}".replace("`", ""), "dim")
        if decision.choice:
            folders.write_run(session.folder, run.model_copy(update={"papers": _papers(result)}))
    quotes.show_coverage(result.code)
    say(f"${run.cost_usd:.2f}. The statement and the answers are in {session.folder}", "dim")
