"""A plan as the default branch had it when the work began."""

from contextlib import suppress

from app.commands.finalize.cli.changes import starting_commit
from app.config.layouts import PlanFiles
from app.local.project import Project
from app.local.terminal import BadInput
from app.plans import Document, Unreadable
from app.pulls.plan_reading import read_plan_files


async def merged_text(project: Project, document: Document, max_kib: int) -> Document | None:
    """None for a new plan, or where no default branch can be found."""
    try:
        commit = starting_commit(project, None)
    except BadInput:
        return None

    async def load(path: str) -> bytes | None:
        with suppress(BadInput):
            return project.git("cat-file", "blob", f"{commit}:{path}")
        return None

    merged_files = tuple([path for path in document.paths if await load(path)])
    if merged_files:
        with suppress(Unreadable):
            return await read_plan_files(PlanFiles(document.path, merged_files), load, project.setup, max_kib)
    return None
