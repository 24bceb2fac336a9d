"""What GitHub's "Commit suggestion" button does to a pull request's files."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt

from app.sandbox.github.records import SandboxComment
from app.sandbox.github.state import SandboxPullState


class CannotCommit(ValueError):
    """GitHub would show no button, or refuse the click. The message says why."""


class _SuggestedLines(NamedTuple):
    start: int
    end: int
    lines: list[str]


def suggested_lines(comment: SandboxComment) -> list[str] | None:
    """The lines in the comment's first `suggestion` block, if it has one."""
    fences = (token for token in MarkdownIt().parse(comment.body) if token.type == "fence")
    block = next((fence for fence in fences if fence.info.strip() == "suggestion"), None)
    return None if block is None else block.content.split("\n")[:-1]


def files_with_suggestions(pull: SandboxPullState, comments: Sequence[SandboxComment]) -> dict[str, str]:
    """The files that these suggestions change, as one commit would leave them."""
    if pull.closed_at:
        raise CannotCommit("The pull request is closed")
    files = {}
    for path in dict.fromkeys(comment.path or "" for comment in comments):
        replacements = [_replacement(pull, comment) for comment in comments if (comment.path or "") == path]
        lines = _lines(pull.file(path))
        untouched_until = len(lines)
        for start, end, new in sorted(replacements, reverse=True):
            if end > untouched_until:
                raise CannotCommit("A batch takes one suggestion for each line")
            lines[start:end] = new
            untouched_until = start
        files[path] = "".join(lines)
    return files


def _replacement(pull: SandboxPullState, comment: SandboxComment) -> _SuggestedLines:
    suggested = suggested_lines(comment)
    if suggested is None or not (comment.path and comment.line and comment.commit_id) or comment.side != "RIGHT":
        raise CannotCommit("The comment has no suggestion on the lines of a file")
    if comment.resolved:
        raise CannotCommit("The thread is resolved")
    then = _lines(pull.repo.objects.read(comment.commit_id, comment.path))
    first = (comment.start_line or comment.line) - 1
    old = then[first : comment.line]
    start = _position_now(pull, comment.path, old, near=first)
    newline = "\r\n" if then[0].endswith("\r\n") else "\n"
    new = [line + newline for line in suggested]
    if new and not old[-1].endswith("\n"):
        new[-1] = suggested[-1]
    if new == old:
        raise CannotCommit("The suggestion changes nothing")
    return _SuggestedLines(start, start + len(old), new)


def _position_now(pull: SandboxPullState, path: str, old: list[str], near: int) -> int:
    """Where the commented lines are at the head. A comment follows them as they move, until one of them changes."""
    try:
        now = _lines(pull.file(path))
    except FileNotFoundError:
        now = []
    starts = [start for start in range(len(now)) if now[start : start + len(old)] == old]
    if not starts:
        raise CannotCommit("The suggestion is outdated")
    return min(starts, key=lambda start: abs(start - near))


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)
