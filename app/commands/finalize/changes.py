"""Which of a change's files the verifier reads. The App and the terminal only list them and fetch their patches."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from difflib import unified_diff

from app.commands.finalize.diffs import Diff
from app.config import RepoConfig
from app.deliberation.repository import CREDENTIAL_FILE, NOT_TEXT
from app.ledger.finalize_result import SkipReason
from app.plans.source import Source
from app.privacy import PrivacyFilter

LARGEST_FILE = 1024 * 1024


class NoPatch(Exception):
    """A file's change cannot be shown as text."""

    def __init__(self, reason: SkipReason) -> None:
        self.reason = reason


@dataclass(frozen=True)
class FileChange:
    path: str
    status: str  # in GitHub's words: added, modified, removed, renamed and so on
    previous_path: str | None
    read_patch: Callable[[], Awaitable[str]]  # raises NoPatch; never called for a file that may not be sent


async def diff_of(
    changes: Sequence[FileChange], plans: Collection[str], config: RepoConfig, privacy: PrivacyFilter
) -> Diff:
    """The change without any plan, since what a plan says is no evidence of what the code does."""
    diff = Diff(privacy)
    for change in changes:
        is_plan = change.path in plans or (config.is_plan(change.path) and change.status != "removed")
        if is_plan:
            continue
        if reason := _reason_to_skip(config, change):
            diff.skipped[change.path] = reason
            continue
        try:
            diff.add(change.path, change.status, await change.read_patch(), change.previous_path)
        except NoPatch as problem:
            diff.skipped[change.path] = problem.reason
    return diff


def _reason_to_skip(config: RepoConfig, change: FileChange) -> SkipReason | None:
    paths = [path for path in (change.path, change.previous_path) if path]
    if any(map(config.is_hidden, paths)):
        return "hidden"
    if any(map(CREDENTIAL_FILE.search, paths)):
        return "credentials"
    return "not code" if NOT_TEXT.search(change.path) else None


def patch_between(old: bytes, new: bytes) -> str:
    """The unified diff of a file's two versions, without its header. Raises NoPatch if either is not text."""
    before = Source.decode(old)
    after = Source.decode(new)
    if before is None or after is None:
        raise NoPatch("not code")
    sides = [source.text.removesuffix("\n").split("\n") if source.text else [] for source in (before, after)]
    return "\n".join(list(unified_diff(sides[0], sides[1], lineterm=""))[2:])
