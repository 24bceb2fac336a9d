"""A bounded, read-only loop in which a model picks the files that it needs before it writes anything."""

import asyncio
import re
from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from app.deliberation.desk import Desk
from app.deliberation.repository import NOT_TEXT
from app.llm import count_tokens
from app.plans import Document

MOST_STEPS = 3
FILES_A_STEP = 8
TOKEN_BUDGET = 30_000
PATHS_LISTED = 500


class Wish(BaseModel):
    read: list[str] = Field(description="Paths to read next, the most telling first. Empty when you know enough.")
    search: list[str] = Field(description="Words or folders to look for among the paths that were not listed.")


@dataclass
class Explored:
    files: dict[str, Document] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)

    @property
    def texts(self) -> dict[str, str]:
        return {path: document.text for path, document in self.files.items()}


async def explore(desk: Desk, purpose: str, *, vendor: str | None = None) -> Explored:
    repository, explored, room = desk.repository, Explored(), TOKEN_BUDGET
    paths = [path for path in repository.sizes if repository.readable(path) and not NOT_TEXT.search(path)]
    words = re.findall(r"\w{4,}", purpose.lower())[:40]
    for step in range(MOST_STEPS if paths else 0):
        material = desk.compose({"purpose": purpose, "project": repository.facts, "paths": _listing(paths, words)})
        sections = {"files-read": explored.texts, "too-large": explored.unread, "steps-left": str(MOST_STEPS - step)}
        wish = (await desk.answer("explorer", Wish, material, sections, vendor=vendor)).value
        wanted = [path for path in dict.fromkeys(wish.read) if path not in (*explored.files, *explored.unread)]
        wanted = [path for path in wanted if repository.readable(path)][:FILES_A_STEP]
        for path, document in zip(wanted, await asyncio.gather(*map(repository.document, wanted)), strict=True):
            if document and (tokens := count_tokens(document.text)) <= room:
                explored.files[path], room = document, room - tokens
            else:
                explored.unread.append(path)
        searching = bool(wish.search) and len(paths) > PATHS_LISTED
        if not (wanted or searching):
            break
        words = [word.lower() for word in wish.search[:20]] or words
    return explored


def _listing(paths: list[str], words: list[str]) -> str:
    """All of a small tree; of a large one, what matches the words and then what is nearest the root."""
    ranked = sorted(paths, key=lambda path: (-sum(word in path.lower() for word in words), path.count("/")))
    more = [f"({len(paths) - PATHS_LISTED} more are not listed)"] if len(paths) > PATHS_LISTED else []
    return "\n".join([*sorted(ranked[:PATHS_LISTED]), *more])
