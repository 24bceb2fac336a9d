"""plan-panel stuck: convenes the quorum on a checkout's record, and prints its options."""

from collections.abc import Sequence
from pathlib import Path

from app.archive import RunRecord
from app.commands.stuck.cli.sources import CLIMB, DECISION_FILE, gather
from app.commands.stuck.result import StuckResult
from app.commands.stuck.use_case import NoRecord, QuorumBudget, should_try_top_tier, stuck
from app.ledger.decisions import Decision
from app.ledger.ledger import Ledger
from app.ledger.local_ledger import NOWHERE
from app.ledger.runs import StuckRequest
from app.llm.agent import ANSWERED_BY_AGENT
from app.local import quotes
from app.local.decisions import ask_decision, show_decision
from app.local.project import Project
from app.local.session import SavedFiles, project_session
from app.local.tasks import spending
from app.local.terminal import (
    PASSED,
    UNSETTLED,
    BadInput,
    answered_by,
    interactive,
    one_line,
    print_json,
    progress,
    say,
)
from app.rendering.render import render

LONGEST_SUBJECT = 2_000


async def run(text: str, tier: str | None, logs: Sequence[Path], *, as_json: bool) -> int:
    project = Project.around()
    request = StuckRequest.model_validate({"text": text, "tier": tier})
    subject = project.setup.privacy(text).strip()[:LONGEST_SUBJECT] or "stuck"
    if should_try_top_tier(request):
        return await _advise_top_tier(project, subject, as_json=as_json)
    sources = gather(project, logs)
    with progress() as note:
        async with project_session(project, "stuck", subject, note) as session:
            saved = SavedFiles(session.settings.data_dir, session.project)
            try:
                result = await stuck(session.panel, request, sources, QuorumBudget(session.panel.limit_usd), saved)
            except NoRecord as problem:
                raise BadInput(str(problem)) from None
            decision = result.record(Ledger(address=NOWHERE))
            kept = {DECISION_FILE: decision.model_dump_json(indent=2)} if decision else {}
            record = session.finish(result.kind, result.artifacts() | kept)
    if as_json:
        print_json(_as_json(result) | spending(record, session))
    else:
        _print_findings(result)
        if decision:
            _put_options(project, decision, session.folder)
        _print_footer(result, record, session.folder)
    return PASSED if decision else UNSETTLED


async def _advise_top_tier(project: Project, subject: str, *, as_json: bool) -> int:
    """Prints the advice. It is saved as a run, so that a later quorum knows of it."""
    async with project_session(project, "stuck", subject) as session:
        session.finish(CLIMB, {})
    advice = render("stuck", "climb")
    if as_json:
        print_json({"result": CLIMB, "advice": advice, "cost_usd": 0})
    else:
        say(advice)
    return PASSED


def _as_json(result: StuckResult) -> dict[str, object]:
    decision = result.decision
    options = decision.lettered if decision else {}
    return {
        "result": result.kind,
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
    }


def _print_findings(result: StuckResult) -> None:
    for attempt in result.statement.attempts:
        say(one_line(f"Tried ({result.history.record[attempt.entry].source}): {attempt.approach}"))
        say(f"   Why it failed: {one_line(attempt.why_it_failed)}")
    quotes.show_facts(result.facts)
    if result.decision is None:
        say(f"This needs a person's answer first. {one_line(result.statement.question_for_people)}", "bold")


def _put_options(project: Project, decision: Decision, folder: Path) -> None:
    """Shows the options and, where someone can answer, saves their choice for the next quorum."""
    if not interactive():
        show_decision(decision)
        return
    ask_decision(decision)
    for act in decision.acts:
        act.why = project.setup.privacy(act.why)
    (folder / DECISION_FILE).write_text(decision.model_dump_json(indent=2), encoding="utf-8")


def _print_footer(result: StuckResult, record: RunRecord, folder: Path) -> None:
    if result.decision:
        say(f"\n{render('stuck', 'members', result)}".replace("`", ""), "dim")
    quotes.show_coverage(result.code)
    cost = ANSWERED_BY_AGENT if answered_by(record.calls) == "agent" else f"It cost ${record.cost_usd:.2f}."
    say(f"{cost} The full analysis is in {folder / 'statement.md'}", "dim", whole=True)
