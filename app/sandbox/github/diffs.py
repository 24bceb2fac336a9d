"""The difference between two trees as GitHub shows it: renames, and hunks with three lines of context."""

import io
from collections import Counter
from dataclasses import dataclass
from difflib import unified_diff

from app.sandbox.github.git import Objects

_MAX_PATCH_LINES = 20_000
_MAX_RENAME_PAIRS = 2_500


@dataclass(frozen=True)
class FileDiff:
    path: str
    previous_path: str | None
    status: str
    sha: str
    additions: int
    deletions: int
    patch: str | None

    def hunks(self, side: str) -> list[range]:
        """The line numbers that each hunk shows on the LEFT or RIGHT side."""
        headers = (line.split() for line in (self.patch or "").split("\n") if line.startswith("@@"))
        spans = (header[1 if side == "LEFT" else 2][1:].partition(",") for header in headers)
        return [range(int(start), int(start) + int(count or 1)) for start, _, count in spans]


def diff_trees(objects: Objects, old: str, new: str, patch_limit: int) -> list[FileDiff]:
    differences = list(objects.differences(old, new))
    before = {path: entry.sha for path, entry, _ in differences if entry}
    after = {path: entry.sha for path, _, entry in differences if entry}
    renames = _renames(
        objects,
        removed={path: sha for path, sha in before.items() if path not in after},
        added={path: sha for path, sha in after.items() if path not in before},
    )
    diffs = []
    for path in sorted((before.keys() | after.keys()) - set(renames.values())):
        was = before.get(renames.get(path, path), "")
        now = after.get(path, "")
        status = "renamed" if path in renames else "added" if not was else "modified" if now else "removed"
        lines = _patch_lines(objects.blobs.get(was, b""), objects.blobs.get(now, b""))
        signs = Counter(line[0] for line in lines)
        patch = "".join(lines).removesuffix("\n")
        shown = 0 < len(lines) <= _MAX_PATCH_LINES and len(patch.encode()) <= patch_limit
        diffs.append(
            FileDiff(path, renames.get(path), status, now or was, signs["+"], signs["-"], patch if shown else None)
        )
    return diffs


def _patch_lines(old: bytes, new: bytes) -> list[str]:
    if b"\0" in old[:8000] or b"\0" in new[:8000]:  # git's own test for a binary file
        return []
    lines = list(unified_diff(_lines(old), _lines(new)))[2:]
    return [line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in lines]


def _lines(data: bytes) -> list[str]:
    return io.StringIO(data.decode(errors="replace"), newline="\n").readlines()


def _renames(objects: Objects, removed: dict[str, str], added: dict[str, str]) -> dict[str, str]:
    """New path to old path, for files that are the same or at least half the same."""
    by_sha = {sha: path for path, sha in removed.items()}
    renames = {path: by_sha.pop(sha) for path, sha in added.items() if sha in by_sha}
    if len(by_sha) * (len(added) - len(renames)) > _MAX_RENAME_PAIRS:
        return renames
    for path in sorted(added.keys() - renames.keys()):
        scores = [(_likeness(objects.blobs[sha], objects.blobs[added[path]]), sha) for sha in by_sha]
        likeness, sha = max(scores, default=(0.0, ""))
        if likeness >= 0.5:
            renames[path] = by_sha.pop(sha)
    return renames


def _likeness(old: bytes, new: bytes) -> float:
    shared = Counter(old.splitlines(keepends=True)) & Counter(new.splitlines(keepends=True))
    return sum(map(len, shared.elements())) / max(len(old), len(new), 1)
