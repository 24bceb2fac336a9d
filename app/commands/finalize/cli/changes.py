"""What the working tree has changed since it left a base: commits, edits and new files alike."""

import os

from app.commands.finalize.changes import LARGEST_FILE, FileChange, NoPatch, patch_between
from app.local.project import Project
from app.local.terminal import BadInput

USUAL_BASES = ("origin/HEAD", "main", "master")
STATUSES = {"A": "added", "D": "removed", "R": "renamed"}


def starting_commit(project: Project, base: str | None) -> str:
    if not (project.root / ".git").exists():
        raise BadInput(f"{project.root} is not a git checkout, so there is no diff to check.")
    for name in [base] if base else USUAL_BASES:
        try:
            return project.git("merge-base", "--end-of-options", name, "HEAD").decode().strip()
        except BadInput:
            continue
    tried = base or ", ".join(USUAL_BASES)
    raise BadInput(f"No commit that shares history with HEAD is named {tried}. Give one with --base.")


def working_changes(project: Project, start: str) -> list[FileChange]:
    listing = project.git("diff", "--name-status", "-z", "--find-renames", "--ignore-submodules", start, "--")
    fields = iter(_fields(listing))
    changes = []
    for code in fields:
        status = STATUSES.get(code[0], "modified")
        previous = next(fields) if status == "renamed" else None
        changes.append(_change(project, start, next(fields), status, previous))
    untracked = _fields(project.git("ls-files", "-z", "--others", "--exclude-standard"))
    return changes + [_change(project, start, path, "added", None) for path in untracked]


def _fields(listing: bytes) -> list[str]:
    return os.fsdecode(listing).split("\0")[:-1]


def _change(project: Project, start: str, path: str, status: str, previous: str | None) -> FileChange:
    async def read_patch() -> str:
        if status != "removed" and path not in project.sizes:  # a link or a submodule
            raise NoPatch("not code")
        old = b"" if status == "added" else project.git("show", "--no-textconv", f"{start}:{previous or path}")
        if max(len(old), project.sizes.get(path, 0)) > LARGEST_FILE:
            raise NoPatch("too large")
        new = b"" if status == "removed" else await project.read(path)
        return patch_between(old, new)

    return FileChange(_printable(path), status, previous and _printable(previous), read_patch)


def _printable(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")
