"""What `plan-panel review` was given: local files, or the plans of a pull request."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from app.code.tree import Tree
from app.deliberation.setup import Setup
from app.local.project import STANDARD_INPUT, Project
from app.local.terminal import BadInput
from app.plans import Document
from app.settings import Settings


@dataclass(frozen=True)
class Subject:
    name: str  # as the user gave it
    project: str
    setup: Setup
    tree: Tree
    document: Document
    baseline: Document | None = None
    changed_files: Sequence[str] = ()  # by its pull request, beside the plans


@asynccontextmanager
async def open_subjects(names: Sequence[str], settings: Settings) -> AsyncIterator[list[Subject]]:
    """Every plan is read before any is reviewed, so that a mistake in one costs nothing."""
    if any(name.lower().startswith(("https://", "http://")) for name in names):
        if len(names) > 1:
            raise BadInput("Give one pull request's URL, or files, but not both.")
        from app.commands.review.cli.pull import open_pull  # githubkit is slow to import

        async with open_pull(names[0], settings) as subjects:
            yield subjects
        return
    projects: dict[Path, Project] = {}
    found: dict[tuple[Path, str], Subject] = {}
    for name in dict.fromkeys(names):
        project = Project.around(None if name == STANDARD_INPUT else Path(name))
        project = projects.setdefault(project.root, project)
        document = project.document(name, settings.max_plan_kib)
        found.setdefault(
            (project.root, document.path), Subject(name, str(project.root), project.setup, project, document)
        )
    yield list(found.values())
