"""plan-panel consult: starts or continues a consultation, and prints where it stands."""

from pathlib import Path

from app.commands.consult.cli.replies import AnswerFlags, prompt_for, record_flags
from app.commands.consult.cli.saved import LocalConsultation, newest_folder
from app.commands.consult.files import current_text, files_of
from app.commands.consult.use_case import consult, read_task
from app.deliberation.panel import Refused
from app.ledger.consultation import APPROVAL, Consultation
from app.llm.agent import ANSWERED_BY_AGENT
from app.local import folders, quotes
from app.local.decisions import show_decision
from app.local.project import Project
from app.local.session import project_session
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


async def run(text: str | None, resume: Path | None, flags: AnswerFlags, *, as_json: bool) -> int:
    project = Project.around()
    local = _find(project, text, resume)
    record_flags(flags, local, project.setup.privacy)
    if flags.given or local.state.has_work:
        await _work(project, local)
    while local.unanswered and interactive() and not as_json and _ask(project, local):
        await _work(project, local)
    if as_json:
        _print_json(project, local)
    elif local.state.phase == "done":
        _print_finished(project, local)
    else:
        _print_waiting(project, local)
    return PASSED if local.state.phase == "done" else UNSETTLED


def _find(project: Project, text: str | None, resume: Path | None) -> LocalConsultation:
    """The consultation that the arguments mean. A task that has one already continues it."""
    try:
        task = None if text is None else read_task(text, project.setup.privacy)
    except Refused as refusal:
        raise BadInput(str(refusal)) from None
    if task is None:
        folder = resume or newest_folder()
        if folder is None:
            raise BadInput('There is no consultation to continue here. Start one: plan-panel consult "TASK".')
        return LocalConsultation.load(folder)
    if resume:
        raise BadInput("Give a task or --resume, not both.")
    folder = next(folders.earlier_runs("consult", task), None)
    return LocalConsultation.load(folder) if folder else LocalConsultation.start(task)


async def _work(project: Project, local: LocalConsultation) -> None:
    """Go as far as the answers allow. They are saved even if the run fails."""
    local.state.take_answers(local.ledger.decisions)
    with progress() as note:
        async with project_session(project, "consult", local.state.task, note) as session:
            try:
                result = await consult(session.panel, local.state)
                result.record(local.ledger)
            finally:
                local.cost_usd += session.panel.asker.cost_usd
                local.answered_by = answered_by(session.panel.asker.calls) or local.answered_by
                local.folder = session.folder
                artifacts = files_of(local.state, project.setup.config) | local.artifact
                session.finish("failed" if local.state.has_work else local.state.phase, artifacts)


def _ask(project: Project, local: LocalConsultation) -> bool:
    """Show the draft and ask its decisions. Returns whether any was answered."""
    asked = local.unanswered
    say(f"\n{current_text(local.state, project.setup.config).text}")
    _print_code(local.state)
    for decision in asked:
        prompt_for(decision, local.state, project.setup.privacy)
        if decision.open:
            break
    return len(local.unanswered) < len(asked)


def _print_code(state: Consultation) -> None:
    say()
    quotes.show_facts(state.facts)
    if state.code:
        quotes.show_coverage(state.code)


def _print_finished(project: Project, local: LocalConsultation) -> None:
    for number, each in enumerate(local.state.slices, 1):
        say(f"{number}. {one_line(each.title)} ({each.mode})")
    _print_code(local.state)
    cost = ANSWERED_BY_AGENT if local.answered_by == "agent" else f"The consultation cost ${local.cost_usd:.2f}."
    say(f"\nReady to build. {cost} Copy these into the project:", "bold")
    for path in files_of(local.state, project.setup.config):
        say(f"  {path}", whole=True)
    say(f"They are in {local.folder}", whole=True)


def _print_waiting(project: Project, local: LocalConsultation) -> None:
    assert local.folder is not None
    draft = current_text(local.state, project.setup.config)
    if not interactive():
        say(draft.text.rstrip())
        _print_code(local.state)
        for decision in local.unanswered:
            show_decision(decision)
    if local.unanswered[0].origin == APPROVAL:
        flags = "--approve, or --changes TEXT"
    else:
        flags = " ".join(f"--decide {decision.id}=ANSWER" for decision in local.unanswered)
    if local.answered_by == "agent":
        flags += " --via-agent"
        say(f"\n{ANSWERED_BY_AGENT} Waiting for your answer.")
    else:
        say(f"\nWaiting for your answer; ${local.cost_usd:.2f} spent so far.")
    say(f"The draft is {local.folder / draft.path}", whole=True)
    say(f"Continue with: plan-panel consult {flags}", "bold", whole=True)


def _print_json(project: Project, local: LocalConsultation) -> None:
    state = local.state
    shown = {"id", "origin", "question", "options", "recommended", "reason"}
    print_json(
        {
            **state.model_dump(mode="json", include={"phase", "complexity", "slices", "code"}),
            "talks": {phase: each.model_dump() for phase, each in state.discussions.items()},
            "facts": quotes.facts_json(state.facts),
            "waiting_for": [decision.model_dump(mode="json", include=shown) for decision in local.unanswered],
            "files": files_of(state, project.setup.config),
            "folder": str(local.folder),
            "answered_by": local.answered_by,
            "cost_usd": local.cost_usd,
        }
    )
