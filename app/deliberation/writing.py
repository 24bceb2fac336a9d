"""Writes a plan from a task, or asks what it must know first."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from pydantic import BaseModel, Field

from app.deliberation.claims import Claims, checked_facts
from app.deliberation.looking import turns
from app.deliberation.looking.cost import BYTES_A_TOKEN, excerpt_tokens, inquiry_cost
from app.deliberation.looking.turns import Looking
from app.deliberation.panel import Panel
from app.deliberation.places import show_lines
from app.deliberation.plan_context import PlanContext, find_template
from app.deliberation.repository import is_document
from app.deliberation.task import Questions, Task
from app.deliberation.task_context import background, task_context
from app.ledger.code_facts import CodeFact
from app.ledger.reviews import CodeCheck
from app.llm import InvalidAnswer
from app.plans import Document, Edit, place, revise
from app.privacy import without_placeholders
from app.rendering.names import numbered, slug

MOST_QUESTIONS = 3
FIRST_LOOKUPS = 24_000  # characters
MOST_ANSWERS = 2  # after that the planner writes, on stated assumptions
PLAN_TOKENS = 5_000  # a typical plan with its thinking, for estimates
PLAN_CHARS = PLAN_TOKENS * BYTES_A_TOKEN // 2  # of its text alone

IsTaken = Callable[[str], Awaitable[bool]]  # whether a path is in use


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
class WrittenPlan:
    task: Task
    document: Document
    read: list[str]  # the files that the planner saw
    template: str | None
    facts: list[CodeFact]
    code: CodeCheck

    @property
    def grounded(self) -> bool:
        """Whether the planner read any code."""
        return not all(map(is_document, self.read))


def briefing_tokens(panel: Panel) -> int:
    """The size of a typical plan with the excerpts that its names lead to, for estimates."""
    return PLAN_TOKENS + excerpt_tokens(panel.repository, turns.opening_room(PLAN_CHARS, edit=False))


def writing_cost(panel: Panel) -> float:
    return inquiry_cost(panel, "planner", PLAN_TOKENS, turns.thorough(0), PLAN_TOKENS)


async def write_plan(panel: Panel, task: Task, is_taken: IsTaken) -> WrittenPlan | Questions:
    """Have the planner write a plan, and find it a free path under config `drafts`. Nothing is saved there."""
    task = task.filtered(panel.privacy)  # config may withhold more than it did when the task was stored
    plan_context = await task_context(panel, "\n\n".join([task.text, *task.answers]))
    template_path = find_template(panel.repository, panel.config.drafts)
    template = await panel.repository.document(template_path) if template_path else None
    answer = await _ask_planner(panel, plan_context, task, template)
    if not answer.plan.strip():
        return Questions(task, answer.questions[:MOST_QUESTIONS])

    name = answer.name or Document.of("plan.md", answer.plan, panel.privacy).title
    suffix = PurePosixPath(template.path).suffix.lower() if template else ".md"
    path = await _free_path(panel, name, suffix, is_taken)
    facts = await checked_facts(plan_context.explorer, answer.code)
    code = plan_context.explorer.code_check()
    quoted_files = [fact.citation.path for fact in facts]
    return WrittenPlan(
        task=task,
        document=_clean_document(panel, path, answer.plan),
        read=list(dict.fromkeys([*quoted_files, *code.files, *plan_context.sources])),
        template=template.path if template else None,
        facts=facts,
        code=code,
    )


async def _ask_planner(panel: Panel, plan_context: PlanContext, task: Task, template: Document | None) -> Manuscript:
    must_write = len(task.answers) >= MOST_ANSWERS

    def check(answer: Manuscript) -> None:
        has_plan = bool(_clean_document(panel, "plan.md", answer.plan).text.strip())
        if not has_plan and (must_write or not answer.questions):
            raise InvalidAnswer("`plan` is empty. Write it, and state what you assumed.")

    inquiry = plan_context.inquiry(panel, plan_context.thorough, briefed=False)
    first_lookups = await show_lines(plan_context.explorer, plan_context.briefed, FIRST_LOOKUPS, inquiry.seen)
    inquiry.add({"first-lookups": first_lookups})
    project = await background(panel, plan_context)
    material = panel.compose({**project, "template": template.text if template else None, **task.sections})
    sections = {"must-write": "Ask nothing more." if must_write else None}
    return await inquiry.ask("planner", Manuscript, material, sections, check=check, max_tokens=16_000)


def edited(panel: Panel, draft: Document, edits: Sequence[Edit]) -> Document:
    """The draft with the edits made, apart from those that are `unplaced`."""
    return _clean_document(panel, draft.path, edited_text(draft, edits))


def edited_text(document: Document, edits: Sequence[Edit]) -> str:
    placed, _ = place(document, edits)
    return revise(document, placed).decode()


def unplaced(document: Document, edits: Sequence[Edit]) -> list[Edit]:
    """The edits that code cannot make, such as one whose quote is not unique or one that overlaps another."""
    _, refused = place(document, edits)
    return refused


def _clean_document(panel: Panel, path: str, text: str) -> Document:
    """A model's text as a file, without hidden text, private values or their placeholders."""
    visible = without_placeholders(Document.of(path, text, panel.privacy).text)
    return Document.of(path, f"{visible.strip()}\n", panel.privacy)


async def _free_path(panel: Panel, name: str, suffix: str, is_taken: IsTaken) -> str:
    file_name = slug(without_placeholders(panel.privacy(name)), "plan", longest=50)
    stem = f"{panel.config.drafts}/{file_name}"
    if not panel.config.is_plan(stem + suffix) and panel.config.is_plan(f"{stem}-plan{suffix}"):
        stem += "-plan"  # a README or a template would pass the gate unread
    present = {path.lower() for path in panel.repository.sizes}  # some checkouts ignore letter case
    candidates = (each + suffix for each in numbered(stem))
    path = next(candidates)
    while path.lower() in present or await is_taken(path):
        path = next(candidates)
    return path
