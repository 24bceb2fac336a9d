"""What a role is shown of the repository when there is a task and no plan yet."""

import asyncio

from app.deliberation.looking.excerpts import listing
from app.deliberation.panel import Panel, Sections
from app.deliberation.plan_context import PlanContext, describe_project, gather_plan_context
from app.plans import Document


async def task_context(panel: Panel, task: str) -> PlanContext:
    """The documents that bind the task, and the lines that its names lead to. No model is asked."""
    return await gather_plan_context(panel, Document.of("task.md", task, panel.privacy))


async def background(panel: Panel, plan_context: PlanContext) -> Sections:
    """The project, its files by name, and its binding documents, as sections of a prompt."""
    repository = panel.repository

    def sections() -> Sections:
        return {
            "project": describe_project(panel),
            "files": listing(repository.paths, panel.privacy).text if repository.searchable else None,
            "documents": {path: document.text for path, document in plan_context.sources.items()},
        }

    return await asyncio.to_thread(sections)
