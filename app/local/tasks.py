"""What the commands that write a plan from a task share: the task, its questions, and the new file."""

import os
from collections.abc import Sequence

from app.archive import RunRecord
from app.deliberation.writing import Taken, Task
from app.local import folders, terminal
from app.local.project import STANDARD_INPUT, Project
from app.local.session import Session
from app.local.terminal import BadInput, one_line, say
from app.plans import Document

CONVERSATION = "task.json"
LONGEST_TASK_KIB = 64  # what a comment on a pull request can hold


def read_task(project: Project, kind: str, text: str, answers: Sequence[str]) -> Task:
    """With `answers`, the task goes on from the last run that asked questions about it."""
    if text == STANDARD_INPUT:
        text = project.document(text, LONGEST_TASK_KIB).text
    if any(len(os.fsencode(each)) > LONGEST_TASK_KIB * 1024 for each in [text, *answers]):
        raise BadInput(f"A task or an answer is over the limit of {LONGEST_TASK_KIB} KiB.")
    task = Task(text=text, answers=list(answers)).filtered(project.setup.privacy)
    if not all([task.text, *task.answers]):
        raise BadInput("An answer is empty." if task.text else "The task is empty. Say what is to be planned.")
    if not (project.root / project.setup.config.drafts).resolve().is_relative_to(project.root.resolve()):
        raise BadInput(f"{project.setup.config.drafts} leads out of the project. Set `drafts` to a folder inside it.")
    if not answers:
        return task
    earlier = _conversation(kind, task)
    return Task(text=task.text, asked=earlier.asked, answers=list(dict.fromkeys([*earlier.answers, *task.answers])))


def _conversation(kind: str, task: Task) -> Task:
    for folder in folders.earlier_runs(kind, task.text):
        if (folder / CONVERSATION).is_file():
            return folders.read_paper(Task, folder / CONVERSATION)
    raise BadInput("--answer continues a task that asked questions, and none in this folder has these words.")


def taken_paths(project: Project) -> Taken:
    async def taken(path: str) -> bool:
        return os.path.lexists(project.root / path)

    return taken


def create_plan(project: Project, document: Document, session: Session) -> str:
    """Returns the file's name as seen from the current folder."""
    file = project.root / document.path
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("xb") as stream:
            stream.write(document.source.content.encode())
    except OSError as error:
        raise BadInput(f"{document.path}: {error.strerror}. The plan is kept in {session.folder}.") from None
    return os.path.relpath(file)


def conversation_paper(task: Task, questions: list[str]) -> dict[str, str]:
    return {CONVERSATION: task.asking(questions).model_dump_json(indent=2)} if questions else {}


def show_questions(questions: Sequence[str]) -> None:
    for number, question in enumerate(questions, 1):
        say(f"{number}. {one_line(question)}")
    say("To go on, repeat the command with --answer 'YOUR ANSWERS'.", "dim")


def end_with_questions(session: Session, task: Task, questions: list[str], *, as_json: bool) -> int:
    record = session.finish("questions", {"task.md": task.text, **conversation_paper(task, questions)})
    if as_json:
        terminal.print_json({"path": None, "questions": questions, **spending(record, session)})
    else:
        say("The task cannot be planned without answers:", "bold")
        show_questions(questions)
    return terminal.UNSETTLED


def spending(record: RunRecord, session: Session) -> dict[str, object]:
    return {"cost_usd": round(record.cost_usd, 6), "folder": str(session.folder)}
