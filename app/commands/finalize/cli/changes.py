"""What the working tree has changed since it left a base: commits, edits and new files alike."""

import os
from collections.abc import Collection

from app.commands.finalize.diffs import LARGEST_FILE, Diff, patch_between, reason_to_skip
from app.local.project import Project
from app.local.terminal import BadInput

USUAL_BASES = ("origin/HEAD", "main", "master")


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


async def working_diff(project: Project, start: str, without: Collection[str]) -> Diff:
    diff = Diff(project.setup.privacy)
    for path, previous, status in _changed(project, start):
        shown = os.fsencode(path).decode(errors="replace")
        if path in without:
            continue
        if why := reason_to_skip(project.setup.config, path, previous):
            diff.skipped[shown] = why
        elif status != "removed" and path not in project.sizes:  # a link or a submodule
            diff.skipped[shown] = "not code"
        else:
            old = b"" if status == "added" else project.git("show", "--no-textconv", f"{start}:{previous}")
            if max(len(old), project.sizes.get(path, 0)) > LARGEST_FILE:
                diff.skipped[shown] = "too large"
                continue
            new = b"" if status == "removed" else await project.read(path)
            diff.add(shown, status, patch_between(old, new), previous if status == "renamed" else None)
    return diff


def _changed(project: Project, start: str) -> list[tuple[str, str, str]]:
    """Each file's path, its path at the start, and what became of it."""
    listing = project.git("diff", "--name-status", "-z", "--find-renames", "--ignore-submodules", start, "--")
    fields, changed = iter(os.fsdecode(listing).split("\0")[:-1]), []
    for code in fields:
        previous = next(fields)
        status = {"A": "added", "D": "removed", "R": "renamed"}.get(code[0], "modified")
        changed.append((next(fields) if status == "renamed" else previous, previous, status))
    untracked = os.fsdecode(project.git("ls-files", "-z", "--others", "--exclude-standard")).split("\0")[:-1]
    return [*changed, *((path, path, "added") for path in untracked)]
