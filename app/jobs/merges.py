"""Which of a repository's pull requests were merged, and where to."""

import asyncio
from collections.abc import Sequence

from pydantic import BaseModel

from app.github.errors import Missing
from app.github.pulls import read_pull
from app.github.shapes import Pull
from app.jobs.pull_context import PullContext


class Merge(BaseModel):
    head: str
    branch: str


def _note(number: int) -> str:
    return f"merge:{number}"


async def note_merge(pr: PullContext, pull: Pull) -> Merge:
    merge = Merge(head=pull.head, branch=pull.trunk)
    await pr.archive.notes.put(_note(pull.number), merge.model_dump_json())
    return merge


class Merges:
    """A merge is for good, so GitHub is asked only about one that the App did not see, and only once."""

    def __init__(self, pr: PullContext) -> None:
        self._pr = pr
        self._found: dict[int, Merge | None] = {}
        self._asking = asyncio.Lock()

    async def noted(self, numbers: Sequence[int]) -> dict[int, Merge]:
        """The merges that are on record. It makes no request."""
        notes = await self._pr.archive.notes.get_many([_note(number) for number in numbers])
        return {number: Merge.model_validate_json(note) for number, note in zip(numbers, notes, strict=True) if note}

    async def of(self, number: int) -> Merge | None:
        async with self._asking:
            if number not in self._found:
                self._found[number] = (await self.noted([number])).get(number) or await self._ask(number)
        return self._found[number]

    async def _ask(self, number: int) -> Merge | None:
        try:
            pull = await read_pull(self._pr.client, number)
        except Missing:
            return None
        return await note_merge(self._pr, pull) if pull.merged else None
