"""Reads the plan that a file or folder on the command line belongs to."""

import os
from collections.abc import Collection
from functools import partial
from itertools import islice
from pathlib import Path

from app.code.ignoring import walk
from app.config.layouts import PlanFiles
from app.local.project import STANDARD_INPUT, Project
from app.local.terminal import BadInput
from app.plans import Document, Unreadable, max_file_bytes
from app.pulls.plan_reading import no_plan_in, plan_named, read_plan_files

MOST_UNLISTED = 5_000


async def read_plan(project: Project, name: str, max_kib: int) -> Document:
    """`-` is standard input."""
    if name == STANDARD_INPUT:
        return project.document(name, max_kib)
    named = Path(name)
    path = project.path_of(named)
    if named.is_dir():
        plan = plan_named(project.setup.config, path, _paths_with(project, named))
        if not plan.layout:
            raise BadInput(no_plan_in(name))
    elif not (project.setup.config.may_have_siblings(path) and named.exists()):
        plan = PlanFiles(path, (path,))
    else:
        plan = plan_named(project.setup.config, path, _paths_with(project, named.parent))
    return await read_plan_files(plan, partial(_load, project, name, max_kib), project.setup, max_kib)


def name_of(project: Project, name: str, document: Document) -> str:
    """What to call the plan: what was typed, unless that is only one of its files."""
    if name == STANDARD_INPUT or project.path_of(Path(name)) == document.path:
        return name
    whole = project.root / document.path
    return str(whole) if Path(name).is_absolute() else os.path.relpath(whole)


def _paths_with(project: Project, folder: Path) -> Collection[str]:
    """The project's files. A folder that git ignores is listed too, since many keep their agent's plans out of git."""
    # Git also lists deleted files. The regular ones are known to exist, so only the rest are looked for.
    paths = {path for path in project.paths if path in project.sizes or os.path.lexists(project.root / path)}
    inside = project.path_of(folder)
    if project.cut_short:
        walked = walk(project.root, hidden_folders=True, toward=f"{inside}/")
        paths.update(islice((path for path in walked if path.startswith(f"{inside}/")), MOST_UNLISTED))
    if inside == "." or any(path.startswith(f"{inside}/") for path in paths):
        return paths
    unlisted = islice((project.root / inside).rglob("*"), MOST_UNLISTED)
    return paths | {file.relative_to(project.root).as_posix() for file in unlisted if not file.is_dir()}


async def _load(project: Project, name: str, max_kib: int, path: str) -> bytes | None:
    """Only the file that was named may be a link. Any other could lead out of the project."""
    most = max_file_bytes(max_kib * 1024)
    if path == project.path_of(Path(name)):
        return project.read_named(name, most)
    file = project.root / path
    if not os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        return None
    if file.resolve() != project.root.resolve() / path:
        raise Unreadable(f"{path} is a symbolic link.")
    return project.read_named(str(file), most)
