"""plan-panel consult. Each run leaves the whole consultation in its folder, and the next starts from there."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import typer
from pydantic import BaseModel, ValidationError

from app.commands.consult.files import current_text, files_of
from app.commands.consult.use_case import advance, read_task
from app.deliberation.panel import Refused
from app.ledger.consultation import APPROVAL, APPROVE, Consultation
from app.ledger.decisions import Decision
from app.local import folders, quotes
from app.local.decisions import ask_decision, record_choice, show_decision
from app.local.project import Project
from app.local.session import project_session
from app.local.terminal import PASSED, UNSETTLED, BadInput, interactive, print_json, progress, say
from app.privacy import PrivacyFilter

STATE = "consultation.json"


class Saved(BaseModel):
    consultation: Consultation
    decisions: list[Decision] = []
    cost_usd: float = 0

    @property
    def awaited(self) -> list[Decision]:
        return self.consultation.awaited(self.decisions)

    @property
    def unanswered(self) -> list[Decision]:
        return [d for d in self.awaited if d.open or self.consultation.unexplained([d])]


@dataclass(frozen=True)
class Answers:
    approve: bool
    changes: str | None
    decide: list[str]

    def give(self, saved: Saved, privacy: PrivacyFilter) -> None:
        awaited = {decision.id: decision for decision in saved.awaited}
        waiting = f"It is waiting for {', '.join(awaited)}." if awaited else "Nothing is waiting."
        if self.approve and self.changes is not None:
            raise BadInput("Give --approve or --changes, not both.")
        if self.approve or self.changes is not None:
            approval = next((each for each in awaited.values() if each.origin == APPROVAL), None)
            if approval is None:
                raise BadInput(f"There is no text to approve or change. {waiting}")
            if self.changes is not None and len(self.changes.strip(" .")) < 2:
                raise BadInput("--changes needs words: say what should change.")
            record_choice(approval, privacy(self.changes or APPROVE))
        for each in self.decide:
            name, _, answer = (part.strip() for part in each.partition("="))
            if (decision := awaited.get(name.upper())) is None or not answer:
                raise BadInput(f"--decide takes an open decision and its answer, such as D1=B. {waiting}")
            if len(answer) == 1 and answer.isalpha() and answer.upper() not in decision.lettered:
                raise BadInput(f"{decision.id} has the options {', '.join(decision.lettered)}.")
            record_choice(decision, privacy(answer))


async def consult(task: str | None, resume: Path | None, answers: Answers, *, as_json: bool) -> int:
    project = Project.around()
    saved, folder = _find(project, task, resume)
    answers.give(saved, project.setup.privacy)
    if folder is None or answers.approve or answers.changes or answers.decide or _was_cut_short(saved):
        folder = await _work(project, saved)
    while saved.unanswered and interactive() and not as_json and _ask(project, saved):
        folder = await _work(project, saved)
    (_print_json if as_json else _print)(project, saved, folder)
    return PASSED if saved.consultation.phase == "done" else UNSETTLED


def _was_cut_short(saved: Saved) -> bool:
    return saved.consultation.phase != "done" and not saved.awaited


def _find(project: Project, task: str | None, resume: Path | None) -> tuple[Saved, Path | None]:
    if task is None:
        folder = resume or next(_newest_first(), None)
        if folder is None:
            raise BadInput('There is no consultation to continue here. Start one: plan-panel consult "TASK".')
        return _load(folder), folder
    if resume:
        raise BadInput("Give a task or --resume, not both.")
    try:
        task = read_task(task, project.setup.privacy)
    except Refused as refusal:
        raise BadInput(str(refusal)) from None
    folder = next(folders.earlier_runs("consult", task), None)
    return (_load(folder) if folder else Saved(consultation=Consultation(task=task))), folder


def _newest_first() -> Iterator[Path]:
    files = sorted(folders.RUNS_FOLDER.glob(f"*/{STATE}"), key=lambda file: file.stat().st_mtime_ns, reverse=True)
    return (file.parent for file in files)


def _load(folder: Path) -> Saved:
    try:
        return Saved.model_validate_json(folders.read_text(folder / STATE))
    except OSError as error:
        raise BadInput(f"{folder / STATE}: {error.strerror}.") from None
    except ValidationError:
        raise BadInput(f"{folder / STATE} is damaged. Continue from an earlier folder with --resume.") from None


async def _work(project: Project, saved: Saved) -> Path:
    """Goes as far as the answers allow. They are kept even if the run fails."""
    setup, task = project.setup, saved.consultation.task
    saved.consultation.take_answers(saved.decisions)
    with progress() as note:
        async with project_session(project, "consult", task, note) as session:
            try:
                if not saved.awaited:
                    step = await advance(session.panel, saved.consultation)
                    saved.consultation = step.consultation
                    for decision in step.decisions:
                        decision.id = f"D{len(saved.decisions) + 1}"
                        saved.decisions.append(decision)
                        saved.consultation.pending.append(decision.id)
            finally:
                saved.cost_usd += session.panel.asker.cost_usd
                papers = files_of(saved.consultation, setup.config) | {STATE: saved.model_dump_json(indent=2)}
                session.finish("failed" if _was_cut_short(saved) else saved.consultation.phase, papers)
    return session.folder


def _ask(project: Project, saved: Saved) -> bool:
    """Whether anything was answered."""
    asked = saved.unanswered
    say(f"\n{current_text(saved.consultation, project.setup.config)[1]}")
    _show_code(saved.consultation)
    for decision in asked:
        ask_decision(decision)
        while saved.consultation.unexplained([decision]):
            record_choice(decision, typer.prompt("What should change?"))
        for act in decision.acts:
            act.why = project.setup.privacy(act.why)
        if decision.open:
            break
    return len(saved.unanswered) < len(asked)


def _show_code(state: Consultation) -> None:
    say()
    quotes.show_facts(state.facts)
    if state.code:
        quotes.show_coverage(state.code)


def _print(project: Project, saved: Saved, folder: Path) -> None:
    state, config = saved.consultation, project.setup.config
    if state.phase == "done":
        for number, each in enumerate(state.slices, 1):
            say(f"{number}. {each.title} ({each.mode})")
        _show_code(state)
        say(f"\nReady to build, for ${saved.cost_usd:.2f}. Copy these into the project:", "bold")
        for path in files_of(state, config):
            say(f"  {path}", whole=True)
        say(f"They are in {folder}", whole=True)
        return
    path, text = current_text(state, config)
    if not interactive():
        say(text.rstrip())
        _show_code(state)
        for decision in saved.unanswered:
            show_decision(decision)
    options = " ".join(f"--decide {decision.id}=ANSWER" for decision in saved.unanswered)
    how = "--approve, or --changes TEXT" if saved.unanswered[0].origin == APPROVAL else options
    say(f"\nWaiting, ${saved.cost_usd:.2f} so far. The draft is {folder / path}", whole=True)
    say(f"Continue with: plan-panel consult {how}", "bold", whole=True)


def _print_json(project: Project, saved: Saved, folder: Path) -> None:
    state = saved.consultation
    shown = {"id", "origin", "question", "options", "recommended", "reason"}
    print_json(
        {
            **state.model_dump(mode="json", include={"phase", "complexity", "slices", "code"}),
            "talks": {phase: each.model_dump() for phase, each in state.discussions.items()},
            "facts": quotes.facts_json(state.facts),
            "waiting_for": [decision.model_dump(mode="json", include=shown) for decision in saved.unanswered],
            "files": files_of(state, project.setup.config),
            "folder": str(folder),
            "cost_usd": saved.cost_usd,
        }
    )
