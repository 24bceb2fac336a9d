"""plan-panel challenge."""

from dataclasses import replace
from pathlib import Path

import typer

from app.archive import RunRecord
from app.commands.challenge.decisions import chosen_edits, record_decisions
from app.commands.challenge.printing import SavedEdits, result_json, show_conflict, show_summary
from app.commands.challenge.result import PATCH_FILE, ChallengeResult, plan_state, run_outcome
from app.commands.challenge.use_case import challenge_plan, challenge_task
from app.commands.decide.use_case import choose
from app.deliberation.task import Questions
from app.deliberation.writing import edited, unplaced
from app.ledger import gate
from app.ledger.decisions import Decision
from app.ledger.ledger import Ledger
from app.ledger.local_ledger import LocalLedger
from app.ledger.plans import Plan
from app.local import tasks, terminal
from app.local.decisions import prompt_for_answer, show_decision, terminal_user
from app.local.ledgers import ledger_artifact, load_ledger
from app.local.locks import PlanLocks
from app.local.plan_files import name_of, read_plan
from app.local.project import STANDARD_INPUT, Project
from app.local.saving import overwrite_plan
from app.local.session import Session, project_session
from app.local.terminal import BadInput, say
from app.plans import Document, Edit, place, revise
from app.settings import Settings

KIND = "challenge"


async def challenge_file(name: str, *, apply: bool, as_json: bool) -> int:
    with PlanLocks() as locks:
        return await _challenge_file(name, locks, apply=apply, as_json=as_json)


async def _challenge_file(name: str, locks: PlanLocks, *, apply: bool, as_json: bool) -> int:
    from_stdin = name == STANDARD_INPUT
    if apply and from_stdin:
        raise BadInput("--apply needs a file, not standard input.")
    project = Project.around(None if from_stdin else Path(name))
    setup = project.setup
    document = await read_plan(project, name, Settings.load().max_plan_kib)
    name = name_of(project, name, document)
    locks.take(str(project.root), document, from_stdin=from_stdin)
    local_ledger = load_ledger(str(project.root), document, setup.privacy, from_stdin=from_stdin)
    document = local_ledger.recognise(document, setup.privacy)
    plan = local_ledger.move_to(document, setup.terms(*document.paths))
    ledger = local_ledger.ledger

    async with project_session(project, KIND, document.path) as session:
        with terminal.progress() as progress:
            result = await challenge_plan(replace(session.panel, progress=progress), ledger, document)
        result = record_decisions(ledger, result, plan.path)
        interrupted = not as_json and _put_to_user(session, ledger, result)
        edits = [*result.edits, *chosen_edits(ledger, document)]
        record = session.finish(run_outcome([result]), result.artifacts(edits) | ledger_artifact(local_ledger))
        if interrupted:
            raise typer.Abort
        saved = _save_edits(session, name, document, edits, apply=apply)
    _print(session, record, result, saved, as_json=as_json)
    return _exit_status(ledger, plan)


async def challenge_from_task(text: str, answers: list[str], *, as_json: bool) -> int:
    project = Project.around()
    task = tasks.read_task(project, KIND, text, answers)
    async with project_session(project, KIND, task.text) as session:
        with terminal.progress() as progress:
            panel = replace(session.panel, progress=progress)
            result = await challenge_task(panel, task, tasks.taken_paths(project))
        if isinstance(result, Questions):
            return tasks.end_with_questions(session, result, as_json=as_json)
        assert result.new_plan is not None
        revised = result.new_plan.revised
        local_ledger = LocalLedger()
        plan = local_ledger.move_to(revised, project.setup.terms(revised.path))
        ledger = local_ledger.ledger
        result = record_decisions(ledger, result, plan.path)
        interrupted = not as_json and _put_to_user(session, ledger, result)

        chosen = chosen_edits(ledger, revised)
        final = edited(panel, revised, chosen)
        artifacts = result.artifacts() | {"revised.md": final.text} | ledger_artifact(local_ledger)
        # Filed under the plan's path, where its next review or challenge looks for the ledger.
        record = replace(session, subject=plan.path).finish(run_outcome([result]), artifacts)
        name = tasks.create_plan(project, final, session)
        if interrupted:
            say(f"\nThe plan is in {name}, with the choices made so far.")
            raise typer.Abort
    by_hand = unplaced(result.document, result.edits) + unplaced(revised, chosen)
    _print(session, record, result, SavedEdits(name, "updated", by_hand), as_json=as_json)
    return _exit_status(ledger, plan)


def _put_to_user(session: Session, ledger: Ledger, result: ChallengeResult) -> bool:
    """Show the conflicts, and ask or list the open decisions.

    Returns whether the user broke off, so that the choices made until then can still be saved.
    """
    if not result.contested:
        return False
    for exchange in result.conflicts:
        show_conflict(exchange)
    try:
        for decision in result.open_decisions:
            if not terminal.interactive():
                show_decision(decision)
            elif decision.open:  # an earlier answer can leave nothing to decide
                _ask(session, ledger, decision)
    except typer.Abort:
        return True
    say()
    return False


def _ask(session: Session, ledger: Ledger, decision: Decision) -> None:
    if answer := prompt_for_answer(decision):
        choose(ledger, terminal_user(), decision, (answer.letter,), session.panel.privacy(answer.text))


def _save_edits(session: Session, name: str, document: Document, edits: list[Edit], *, apply: bool) -> SavedEdits:
    """Keep the revised plan in the run folder and, with `apply`, write it over the file."""
    placed, by_hand = place(document, edits)
    if not placed:
        return SavedEdits(name, plan_state(edits, written=False), by_hand)
    # A whole copy would have to hold either the private values or their placeholders. The patch holds neither.
    copy = None
    if len(document.files) == 1 and not document.withheld:
        copy = session.folder / f"revised{Path(document.path).suffix}"
        copy.write_bytes(revise(document, placed))
    if apply:
        overwrite_plan(name, document, placed, session.folder)
    return SavedEdits(name, plan_state(edits, written=apply), by_hand, copy, session.folder / PATCH_FILE)


def _print(session: Session, record: RunRecord, result: ChallengeResult, saved: SavedEdits, *, as_json: bool) -> None:
    if as_json:
        terminal.print_json(result_json(result, saved) | tasks.spending(record, session))
    else:
        show_summary(result, saved)
        say(terminal.cost_line(record, session.folder), "dim")


def _exit_status(ledger: Ledger, plan: Plan) -> int:
    return terminal.UNSETTLED if gate.held_by_decision(ledger, plan) else terminal.PASSED
