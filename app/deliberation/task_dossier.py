"""What a role is shown of the repository when there is a task and no plan yet."""

import asyncio

from app.deliberation.desk import Desk, Sections
from app.deliberation.grounding import Dossier, describe_project, gather_dossier
from app.deliberation.looking.excerpts import listing
from app.plans import Document


async def task_dossier(desk: Desk, task: str) -> Dossier:
    """The documents that bind the task, and the lines that its names lead to. No model is asked."""
    return await gather_dossier(desk, Document.of("task.md", task, desk.privacy))


async def background(desk: Desk, dossier: Dossier) -> Sections:
    """The project, its files by name, and its binding documents, as sections of a prompt."""
    repository = desk.repository

    def sections() -> Sections:
        return {
            "project": describe_project(desk),
            "files": listing(repository.paths, desk.privacy).text if repository.searchable else None,
            "documents": {path: document.text for path, document in dossier.sources.items()},
        }

    return await asyncio.to_thread(sections)
