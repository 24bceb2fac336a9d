"""A role looks things up for a bounded number of turns, and then answers.

Each turn is an ordinary typed question, so budgets, saved answers and every provider work as for any other. What a
turn has read is one more block of the next question's cached prefix.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import BaseModel, Field

from app.deliberation.looking.changed import read_changed
from app.deliberation.looking.excerpts import Lines
from app.deliberation.looking.lookups import Explorer, Lookup
from app.deliberation.panel import Panel, Sections
from app.ledger.findings import Citation, Finding
from app.llm import Image, InvalidAnswer, Model, Tier
from app.privacy import Filtered


class Looking(BaseModel):
    """The start of every answer that may ask to see more."""

    notes: str = Field(
        default="", description="With lookups: what you know and suspect so far, in brief. You keep nothing else."
    )
    lookups: list[Lookup] = Field(
        default=[],
        description="Up to 16, answered together; you are then asked again, so leave the other fields empty. "
        "Empty when you give your answer.",
    )

    @property
    def said(self) -> dict[str, object]:
        """Whatever it holds beside the lookups."""
        return {name: value for name, value in self.model_dump(exclude={"lookups"}).items() if value}


L = TypeVar("L", bound=Looking)


@dataclass(frozen=True)
class Allowance:
    turns: int
    room: int  # characters of excerpts in one turn


NO_LOOKING = Allowance(0, 0)
LONG_PLAN = 8_000  # characters


def _scaled(size: int, times: float, least: int, most: int) -> int:
    return max(least, min(int(size * times), most))


def opening_room(size: int, *, edit: bool) -> int:
    """Characters of excerpts that code looks up by itself, from a plan or an edit of `size` characters."""
    return _scaled(size, 3, 3_000, 12_000) if edit else _scaled(size, 2, 10_000, 20_000)


def thorough(size: int) -> Allowance:
    """The allowance of a role that works alone on a whole plan of `size` characters."""
    return Allowance(3, _scaled(size, 4, 20_000, 48_000))


def tracing(size: int) -> Allowance:
    """The allowance of a review's tracer. The judge looks up what it leaves open, so a short plan needs a turn less."""
    return Allowance(2 if size < LONG_PLAN else 3, thorough(size).room)


def focused(size: int) -> Allowance:
    """The allowance of a role with a few questions of its own."""
    return Allowance(1 if size < LONG_PLAN else 2, _scaled(size, 1.5, 10_000, 20_000))


@dataclass
class Inquiry:
    """Asks one role, and answers its lookups. Asking again goes on from what it has read, with the turns left."""

    panel: Panel
    explorer: Explorer
    allowance: Allowance
    seen: Lines = field(default_factory=set)
    evidence: list[Filtered] = field(default_factory=list)
    turns_taken: int = 0
    cached: int = 0  # the first blocks of evidence, which are kept in the provider's cache
    answered_by: Model | None = None  # the last question
    images: Sequence[Image] = ()

    @property
    def turns_left(self) -> int:
        return max(self.allowance.turns - self.turns_taken, 0) if self.explorer.repository.searchable else 0

    def branch(self, allowance: Allowance) -> "Inquiry":
        """Another role's inquiry, which starts from what this one has read. Both then keep that in the cache."""
        self.cached = len(self.evidence)
        evidence = list(self.evidence)
        return Inquiry(
            self.panel, self.explorer, allowance, set(self.seen), evidence, cached=self.cached, images=self.images
        )

    def add(self, sections: Sections) -> None:
        if block := self.panel.compose(sections):
            self.evidence.append(block)

    async def look_up(self, lookups: Sequence[Lookup]) -> Filtered:
        return await self.explorer.look_up(lookups, self.allowance.room, self.seen)

    async def read_cited(self, findings: Iterable[Finding]) -> None:
        """Adds the code around what these findings quote, and their files that have changed, as they stand now."""
        findings = list(findings)
        self.add({"changed-files": await read_changed(self.explorer, findings, self.seen)})
        await self.read_around([citation for finding in findings for citation in finding.citations])

    async def read_around(self, citations: Sequence[Citation]) -> None:
        self.add({"cited-code": await self.explorer.around(citations, self.seen)})

    async def ask(
        self,
        role: str,
        answer: type[L],
        material: Filtered,
        sections: Sections | None = None,
        *,
        check: Callable[[L], None] | None = None,
        cache: bool = False,
        vendor: str | None = None,
        tier: Tier | None = None,
        max_tokens: int = 12_000,
        after_turn: Callable[[], None] | None = None,
    ) -> L:
        """The answer may still hold lookups, for which there was no turn left."""

        def check_unless_looking(reply: L) -> None:
            if reply.lookups and self.turns_left:
                return
            if reply.lookups and reply.said.keys() <= {"notes"}:
                raise InvalidAnswer("No lookups are left. Answer from what you have read.")
            if check:
                check(reply)

        if self.answered_by:  # a role that is asked twice is likely to be asked a third time
            self.cached = max(self.cached, len(self.evidence) - 1)
        while True:
            # A block is worth its cache write only if another turn is likely to read it.
            if self.turns_left >= 2:
                self.cached = len(self.evidence)
            asked = await self.panel.answer(
                role,
                answer,
                material,
                {**(sections or {}), "looking": self._terms()},
                check=check_unless_looking,
                cache=cache,
                vendor=vendor,
                tier=tier,
                max_tokens=max_tokens,
                evidence=self.evidence,
                cached_evidence=self.cached,
                images=self.images,
            )
            reply = asked.value
            self.answered_by = asked.model
            if self.images and not self.panel.models.takes_images(asked.model):
                self.explorer.coverage.without_pictures.add(role)
            if not (reply.lookups and self.turns_left):
                return reply
            self.turns_taken += 1
            self.add({"notes": {"by": role, **reply.said}, "lookups": await self.look_up(reply.lookups)})
            if after_turn:
                after_turn()

    def _terms(self) -> str:
        if not self.turns_left:
            return "No turns of lookups are left. Give your answer."
        lines = self.allowance.room // 45
        return f"Turns of lookups left: {self.turns_left}. A turn shows about {lines} lines, shared among its lookups."
