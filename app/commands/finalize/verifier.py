"""Puts the items to the verifier for one part of the diff, and checks its quotes in the diff and beyond it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from app.commands.finalize.checklist import Basis, Item
from app.commands.finalize.diffs import Evidence, Piece
from app.deliberation.answers import Proof
from app.deliberation.looking.cost import for_code
from app.deliberation.looking.lookups import Explorer
from app.deliberation.looking.turns import Allowance, Inquiry, Looking
from app.deliberation.panel import Panel, Sections
from app.deliberation.proof import cite
from app.llm import InvalidAnswer
from app.privacy import Filtered

ROOM = 16_000
Seen = Literal["absent", "met", "partly", "broken", "live", "hidden"]


class Sighting(BaseModel):
    id: str
    reason: str = Field(description="One sentence. Unless it is met: what to add, change or try.")
    state: Seen
    path: str
    line: int
    quote: str = Field(description="One to three adjacent lines, exactly, without their signs or numbers. Or empty.")
    removed: bool = Field(description="Whether the quote is of deleted lines, because the item asks for a removal.")


class Deviation(BaseModel):
    plan_quote: str = Field(description="What the plan says, copied exactly.")
    path: str
    line: int
    quote: str = Field(description="The code that does otherwise, copied exactly.")
    what: str = Field(description="The difference and its effect, in at most 2 sentences.")
    serious: bool = Field(description="Whether it defeats a goal of the plan or crosses one of its boundaries.")


class Verification(Looking):
    items: list[Sighting]
    departures: list[Deviation]


@dataclass(frozen=True)
class Departure:
    what: str
    plan_quote: str
    evidence: Evidence
    serious: bool


@dataclass(frozen=True)
class Sighted:
    """What the verifier said of an item, and where its quote is."""

    sighting: Sighting
    evidence: Evidence | None

    @property
    def unproven(self) -> bool:
        """It was called met with no quote that holds, or broken on a quote that does not."""
        needs_proof = self.sighting.state == "met" or (self.sighting.state == "broken" and self.sighting.quote)
        return bool(needs_proof) and self.evidence is None


@dataclass(frozen=True)
class Look:
    """What the verifier saw in one part of the diff."""

    pieces: Sequence[Piece]
    items: dict[str, Sighted]
    departures: list[Departure]


def allowance(panel: Panel, parts: int) -> Allowance:
    """Each part of a divided diff looks for itself, and so gets less."""
    return for_code(panel.repository, Allowance(2 if parts == 1 else 1, ROOM))


@dataclass(frozen=True)
class Verifier:
    panel: Panel
    basis: Basis
    material: Filtered
    explorer: Explorer
    allowance: Allowance

    async def verify(self, items: Mapping[str, Item], pieces: Sequence[Piece], part: str) -> Look:
        def check(answer: Verification) -> None:
            if missing := [key for key in items if all(each.id != key for each in answer.items)]:
                raise InvalidAnswer(f"These items have no answer: {', '.join(missing)}.")

        inquiry = Inquiry(self.panel, self.explorer, self.allowance)
        diff = Filtered("\n\n".join(piece.text for piece in pieces))
        inquiry.add({"items": {key: item.text for key, item in items.items()}, "part": part, "diff": diff})

        async def ask(sections: Sections) -> Look:
            answer = await inquiry.ask("verifier", Verification, self.material, sections, check=check)
            sighted = {key: await self._sighted(answer, key, pieces) for key in items}
            departures = [await self._departure(each, pieces) for each in answer.departures]
            return Look(pieces, sighted, list(filter(None, departures)))

        look = await ask({})
        # One more chance, and no more: the item then counts as not met, which an invalid answer would not say.
        lost = {key: each.sighting.quote for key, each in look.items.items() if each.unproven}
        return await ask({"quotes-not-found": lost}) if lost else look

    async def _sighted(self, answer: Verification, key: str, pieces: Sequence[Piece]) -> Sighted:
        seen = next(each for each in answer.items if each.id == key)
        return Sighted(seen, _in_diff(pieces, seen, removed=True) if seen.removed else await self._find(seen, pieces))

    async def _departure(self, said: Deviation, pieces: Sequence[Piece]) -> Departure | None:
        """Only with both quotes found."""
        anchor = next(filter(None, (document.find(said.plan_quote) for document in self.basis.documents)), None)
        evidence = await self._find(said, pieces) or _in_diff(pieces, said, removed=True)
        return Departure(said.what, anchor.quote, evidence, said.serious) if anchor and evidence else None

    async def _find(self, said: Sighting | Deviation, pieces: Sequence[Piece]) -> Evidence | None:
        """The named file comes first, in the diff or not: a caller left behind may read like a changed one."""
        in_diff = _in_diff(pieces, said, removed=False)
        return in_diff if in_diff and in_diff.path == said.path else await self._in_tree(said) or in_diff

    async def _in_tree(self, said: Sighting | Deviation) -> Evidence | None:
        """What a plan says is no evidence of what the code does."""
        if not (self.allowance.turns and said.path and said.quote):
            return None
        plans = {document.path for document in self.basis.documents}
        for citation in await cite(self.explorer, [Proof(path=said.path, line=said.line, quote=said.quote)]):
            if citation.path not in plans and not self.panel.config.is_plan(citation.path):
                path = self.panel.privacy(citation.path)
                return Evidence(path, citation.anchor.line, citation.anchor.quote, removed=False, outside=True)
        return None


def _in_diff(pieces: Sequence[Piece], said: Sighting | Deviation, *, removed: bool) -> Evidence | None:
    named_first = sorted(pieces, key=lambda piece: piece.path != said.path)
    return next(filter(None, (piece.find(said.quote, removed=removed) for piece in named_first)), None)
