"""A task to write a plan for, and the questions and answers about it."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from app.plans import Document
from app.privacy import PrivacyFilter

CONVERSATION_FILE = "task.json"


def visible_words(text: str, privacy: PrivacyFilter) -> str:
    """What a person wrote, without what is hidden or private."""
    return Document.of("task.md", text, privacy).text.strip()


class Task(BaseModel):
    """What to plan, and the conversation about it so far."""

    text: str
    asked: list[str] = []
    answers: list[str] = []

    def filtered(self, privacy: PrivacyFilter) -> "Task":
        """The task without hidden text or private values, so that it may be stored and sent to a model."""
        answers = [visible_words(answer, privacy) for answer in self.answers]
        return Task(text=visible_words(self.text, privacy), asked=self.asked, answers=answers)

    def answered(self, answers: Sequence[str]) -> "Task":
        """The task with these answers added. Each counts, even if an earlier question got the same answer."""
        return Task(text=self.text, asked=self.asked, answers=[*self.answers, *answers])

    @property
    def sections(self) -> dict[str, object]:
        return {"task": self.text, "questions-asked": self.asked, "answers": self.answers}

    def artifacts(self) -> dict[str, str]:
        return {"task.md": self.text}


@dataclass(frozen=True)
class Questions:
    """What a model must know before work on the task can go on."""

    task: Task
    questions: list[str]

    @property
    def waiting_task(self) -> Task:
        """The task as it is kept until the answer comes."""
        return Task(text=self.task.text, asked=[*self.task.asked, *self.questions], answers=self.task.answers)

    def artifacts(self) -> dict[str, str]:
        return self.task.artifacts() | {
            "questions.md": "\n".join(self.questions),
            CONVERSATION_FILE: self.waiting_task.model_dump_json(indent=2),
        }
