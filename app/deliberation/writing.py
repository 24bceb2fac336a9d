"""Writes a plan from a task, or asks what it must know first."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from pydantic import BaseModel, Field

from app.deliberation.claims import Claims, checked_facts
from app.deliberation.looking import turns
from app.deliberation.looking.cost import BYTES_A_TOKEN, excerpt_tokens, inquiry_cost
from app.deliberation.looking.turns import Looking
from app.deliberation.panel import Panel
from app.deliberation.places import show_lines
from app.deliberation.plan_context import find_template
from app.deliberation.repository import is_document
from app.deliberation.task_context import background, task_context
from app.ledger.code_facts import CodeFact
from app.ledger.plans import CodeCheck
from app.llm import InvalidAnswer
from app.plans import Document, Edit, place, revise
from app.privacy import PrivacyFilter, without_placeholders
from app.rendering.names import numbered, slug

MOST_QUESTIONS = 3
FIRST_LOOKUPS = 24_000  # characters
MOST_REPLIES = 2  # after that the planner writes, on stated assumptions
PLAN_TOKENS = 5_000  # a typical plan with its thinking, for estimates
PLAN_CHARS = PLAN_TOKENS * BYTES_A_TOKEN // 2  # of its text alone

Taken = Callable[[str], Awaitable[bool]]


class Task(BaseModel):
    """What to plan, and the conversation about it so far."""

    text: str
    asked: list[str] = []
    answers: list[str] = []

    def filtered(self, privacy: PrivacyFilter) -> "Task":
        """Fit to be stored and sent."""
        text, *answers = (Document.of("task.md", each, privacy).text.strip() for each in [self.text, *self.answers])
        return Task(text=text, asked=self.asked, answers=answers)

    def asking(self, questions: list[str]) -> "Task":
        return Task(text=self.text, asked=[*self.asked, *questions], answers=self.answers)

    @property
    def sections(self) -> dict[str, object]:
        return {"task": self.text, "questions-asked": self.asked, "answers": self.answers}


class Manuscript(Looking):
    questions: list[str] = Field(description="Empty, unless the task cannot be planned without the answers.")
    name: str = Field(description="Two to five English words for the file's name.")
    plan: str = Field(description="The whole file. Empty if you ask questions.")
    code: Claims


class Rewrite(BaseModel):
    quote: str = Field(description="A passage that occurs once in the plan, copied exactly, with its markup.")
    replacement: str = Field(description="What stands in its place. To add text, repeat the passage with it.")

    @property
    def edit(self) -> Edit:
        return Edit(self.quote, self.replacement)


@dataclass(frozen=True)
class Questions:
    questions: list[str]


@dataclass(frozen=True)
class Written:
    document: Document
    read: list[str]
    template: str | None
    facts: list[CodeFact]
    code: CodeCheck

    @property
    def grounded(self) -> bool:
        return not all(map(is_document, self.read))


def briefing_tokens(panel: Panel) -> int:
    """A typical plan with the excerpts that its names lead to, for estimates."""
    return PLAN_TOKENS + excerpt_tokens(panel.repository, turns.opening_room(PLAN_CHARS, edit=False))


def writing_cost(panel: Panel) -> float:
    return inquiry_cost(panel, "planner", PLAN_TOKENS, turns.thorough(0), PLAN_TOKENS)


async def write_plan(panel: Panel, task: Task, taken: Taken) -> Written | Questions:
    """The plan is given a path under config `drafts` that is not `taken`. Nothing is written there."""
    must_write = len(task.answers) >= MOST_REPLIES

    def check(answer: Manuscript) -> None:
        if not _fair_copy(panel, "plan.md", answer.plan).text.strip() and (must_write or not answer.questions):
            raise InvalidAnswer("`plan` is empty. Write it, and state what you assumed.")

    plan_context = await task_context(panel, "\n\n".join([task.text, *task.answers]))
    inquiry = plan_context.inquiry(panel, plan_context.thorough, briefed=False)
    inquiry.add(
        {"first-lookups": await show_lines(plan_context.explorer, plan_context.briefed, FIRST_LOOKUPS, inquiry.seen)}
    )
    template_path = find_template(panel.repository, panel.config.drafts)
    template = await panel.repository.document(template_path) if template_path else None
    about = await background(panel, plan_context)
    material = panel.compose({**about, "template": template.text if template else None, **task.sections})
    sections = {"must-write": "Ask nothing more." if must_write else None}
    answer = await inquiry.ask("planner", Manuscript, material, sections, check=check, max_tokens=16_000)
    if not answer.plan.strip():
        return Questions(answer.questions[:MOST_QUESTIONS])
    suffix = PurePosixPath(template.path).suffix.lower() if template else ".md"
    path = await _free_path(
        panel, answer.name or Document.of("plan.md", answer.plan, panel.privacy).title, suffix, taken
    )
    facts = await checked_facts(plan_context.explorer, answer.code)
    code = plan_context.explorer.code_check()
    read = list(dict.fromkeys([*(fact.citation.path for fact in facts), *code.files, *plan_context.sources]))
    return Written(_fair_copy(panel, path, answer.plan), read, template.path if template else None, facts, code)


def edited(panel: Panel, draft: Document, edits: list[Edit]) -> Document:
    """A draft with those of the edits made that can be."""
    return _fair_copy(panel, draft.path, revise(draft, place(draft, edits)[0]).decode())


def _fair_copy(panel: Panel, path: str, text: str) -> Document:
    """A model's text as a file: all of it is shown to reviewers, and it holds no private value or placeholder."""
    visible = without_placeholders(Document.of(path, text, panel.privacy).text)
    return Document.of(path, f"{visible.strip()}\n", panel.privacy)


async def _free_path(panel: Panel, name: str, suffix: str, taken: Taken) -> str:
    stem = f"{panel.config.drafts}/{slug(without_placeholders(panel.privacy(name)), 'plan', longest=50)}"
    if not panel.config.is_plan(stem + suffix) and panel.config.is_plan(f"{stem}-plan{suffix}"):
        stem += "-plan"  # a README or a template would pass the gate unread
    present = {path.lower() for path in panel.repository.sizes}  # some checkouts ignore letter case
    paths = (each + suffix for each in numbered(stem))
    while (path := next(paths)).lower() in present or await taken(path):
        pass
    return path
