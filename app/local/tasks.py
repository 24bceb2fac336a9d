"""What the commands that write a plan from a task share: the task, its questions, and the new file."""

import os
from collections.abc import Sequence

from app.archive import RunRecord
from app.deliberation.task import CONVERSATION_FILE, Questions, Task
from app.deliberation.writing import IsTaken
from app.local import folders, terminal
from app.local.project import STANDARD_INPUT, Project
from app.local.session import Session
from app.local.terminal import BadInput, one_line, say
from app.plans import Document
from app.rendering.render import render

LONGEST_TASK_KIB = 64  # what a comment on a pull request can hold


def read_task(project: Project, kind: str, text: str, answers: Sequence[str]) -> Task:
    """The task as typed. With `answers`, it goes on from the last run that asked questions about it."""
    if text == STANDARD_INPUT:
        text = project.document(text, LONGEST_TASK_KIB).text
    if any(len(os.fsencode(each)) > LONGEST_TASK_KIB * 1024 for each in [text, *answers]):
        raise BadInput(f"A task or an answer is over the limit of {LONGEST_TASK_KIB} KiB.")
    typed = Task(text=text, answers=list(answers)).filtered(project.setup.privacy)
    if not typed.text:
        raise BadInput(render("draft", "no_task"))
    if not all(typed.answers):
        raise BadInput("An answer is empty.")
    _check_drafts_folder(project)
    if not typed.answers:
        return typed
    waiting = _waiting_task(kind, typed.text)
    return waiting.answered(_new_answers(waiting.answers, typed.answers))


def _check_drafts_folder(project: Project) -> None:
    drafts = project.setup.config.drafts
    if not (project.root / drafts).resolve().is_relative_to(project.root.resolve()):
        raise BadInput(f"{drafts} leads out of the project. Set `drafts` to a folder inside it.")


def _waiting_task(kind: str, text: str) -> Task:
    for folder in folders.earlier_runs(kind, text):
        if (folder / CONVERSATION_FILE).is_file():
            return folders.read_artifact(Task, folder / CONVERSATION_FILE)
    raise BadInput("--answer continues a task that asked questions, and none in this project has these words.")


def _new_answers(earlier: list[str], typed: list[str]) -> list[str]:
    """People often add an --answer to their last command, and so give the earlier answers again."""
    added = typed[len(earlier) :]
    return added if added and typed[: len(earlier)] == earlier else typed


def taken_paths(project: Project) -> IsTaken:
    async def is_taken(path: str) -> bool:
        return os.path.lexists(project.root / path)

    return is_taken


def create_plan(project: Project, document: Document, session: Session) -> str:
    """Save the plan as a new file, and return its name as seen from the current folder."""
    file = project.root / document.path
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("xb") as stream:
            stream.write(document.source.content.encode())
    except OSError as error:
        raise BadInput(f"{document.path}: {error.strerror}. The plan is kept in {session.folder}.") from None
    return os.path.relpath(file)


def show_questions(asked: Questions) -> None:
    for number, question in enumerate(asked.questions, 1):
        say(f"{number}. {one_line(question)}")
    say("To go on, repeat the command with --answer 'YOUR ANSWERS'.", "dim")


def end_with_questions(session: Session, asked: Questions, *, as_json: bool) -> int:
    record = session.finish("questions", asked.artifacts())
    if as_json:
        terminal.print_json({"path": None, "questions": asked.questions, **spending(record, session)})
    else:
        say("The task cannot be planned without answers:", "bold")
        show_questions(asked)
    return terminal.UNSETTLED


def spending(record: RunRecord, session: Session) -> dict[str, object]:
    answered_by = terminal.answered_by(record.calls)
    return {"answered_by": answered_by, "cost_usd": round(record.cost_usd, 6), "folder": str(session.folder)}
