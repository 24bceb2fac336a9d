"""The record of a piece of stuck work. Text is filtered before it is cut, since half a secret would pass the filter."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from app.config import RepoConfig
from app.deliberation.repository import Repository
from app.ledger.decisions import Decision
from app.plans import Document, compare
from app.privacy import PrivacyFilter

COMMITS = 5
FILES_LISTED = 30
FILES_COMPARED = 4
LARGEST_COMPARED = 100_000
FAILURES_A_COMMIT = 3
SHORT, LONG = 2_000, 8_000  # characters
COLOUR = re.compile(r"\x1b\[[0-9;]*+[A-Za-z]")


class Entry(BaseModel):
    """Something that happened. Only these can be named as attempts."""

    source: str
    text: str
    is_commit: bool = False
    changes: dict[str, str] = {}
    also_changes_hidden_files: bool = False
    failed_checks: dict[str, str] = {}


class EarlierCase(BaseModel):
    where: str
    problem: str
    bottleneck: str
    offered: list[str]
    chosen: str

    @classmethod
    def of(cls, where: str, decision: Decision) -> "EarlierCase":
        return cls(
            where=where,
            problem=decision.question,
            bottleneck=decision.background,
            offered=[option.text for option in decision.options],
            chosen=choice.text if (choice := decision.choice) else "",
        )


@dataclass(frozen=True)
class StuckHistory:
    trigger: str
    tier: str
    entries: Sequence[Entry]
    earlier: Sequence[EarlierCase]
    context: Mapping[str, object] = field(default_factory=dict)  # further sections of the prompt

    @property
    def record(self) -> dict[str, Entry]:
        return {f"R{number}": entry for number, entry in enumerate(self.entries, 1)}

    @property
    def cases(self) -> dict[str, EarlierCase]:
        return {f"E{number}": case for number, case in enumerate(self.earlier, 1)}


def excerpt(privacy: PrivacyFilter, text: str, chars: int = SHORT) -> str:
    """What a model may see of it. A log's cause is mostly at its end, so a cut keeps more of that."""
    return _cut(Document.of("record.md", COLOUR.sub("", text), privacy).text.strip(), chars)


def _cut(text: str, chars: int) -> str:
    return text if len(text) <= chars else f"{text[: chars // 4]}\n[…]\n{text[-(chars * 3 // 4) :]}"


async def commit_entry(
    config: RepoConfig, sha: str, message: str, paths: Sequence[str], before: Repository, after: Repository
) -> Entry:
    """Whole files are filtered and then compared: a patch can start inside a private block or a key."""
    privacy = after.privacy
    visible = [path for path in paths if not config.is_hidden(path)]
    changes = dict.fromkeys(visible[:FILES_LISTED], "")
    small = [path for path in changes if max(before.sizes.get(path, 0), after.sizes.get(path, 0)) <= LARGEST_COMPARED]
    for path in small[:FILES_COMPARED]:
        old, new = await before.document(path), await after.document(path)
        if new:
            changes[path] = _cut(compare(old, new).diff if old else f"New file:\n{new.text}", SHORT)
    shown = {str(privacy(path)): change for path, change in changes.items()}
    return Entry(
        source=f"commit {sha[:7]}",
        text=excerpt(privacy, message),
        is_commit=True,
        changes=shown,
        also_changes_hidden_files=len(visible) < len(paths),
    )
