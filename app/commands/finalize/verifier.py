"""Puts the items to the verifier for one part of the diff, and checks its quotes in the diff and beyond it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from app.commands.finalize.basis import Basis
from app.commands.finalize.diffs import FilePatch
from app.deliberation.answers import Proof
from app.deliberation.looking.cost import for_code
from app.deliberation.looking.lookups import Explorer
from app.deliberation.looking.turns import Allowance, Inquiry, Looking
from app.deliberation.panel import Panel, Sections
from app.deliberation.proof import cite
from app.ledger.finalize_result import CodeQuote, Departure, Requirement
from app.llm import InvalidAnswer
from app.privacy import Filtered

ROOM = 16_000
ClaimedState = Literal["absent", "met", "partly", "broken", "live", "hidden"]


class ItemClaim(BaseModel):
    id: str
    reason: str = Field(description="One sentence. Unless it is met: what to add, change or try.")
    state: ClaimedState
    path: str
    line: int
    quote: str = Field(description="One to three adjacent lines, exactly, without their signs or numbers. Or empty.")
    removed: bool = Field(description="Whether the quote is of deleted lines, because the item asks for a removal.")


class DepartureClaim(BaseModel):
    plan_quote: str = Field(description="What the plan says, copied exactly.")
    path: str
    line: int
    quote: str = Field(description="The code that does otherwise, copied exactly.")
    what: str = Field(description="The difference and its effect, in at most 2 sentences.")
    serious: bool = Field(description="Whether it defeats a goal of the plan or crosses one of its boundaries.")


class Verification(Looking):
    items: list[ItemClaim]
    departures: list[DepartureClaim]


@dataclass(frozen=True)
class Assessment:
    """What the verifier said of an item, and where its quote is."""

    claim: ItemClaim
    evidence: CodeQuote | None

    @property
    def unproven(self) -> bool:
        """Whether it was called met with no true quote, or broken on a false one."""
        needs_proof = self.claim.state == "met" or (self.claim.state == "broken" and self.claim.quote)
        return bool(needs_proof) and self.evidence is None


@dataclass(frozen=True)
class VerifiedPart:
    """What the verifier saw in one part of the diff."""

    patches: Sequence[FilePatch]
    items: dict[str, Assessment]
    departures: list[Departure]


def allowance(panel: Panel, parts: int) -> Allowance:
    """How much one part may search. Each part of a divided diff searches for itself, and so gets less."""
    return for_code(panel.repository, Allowance(2 if parts == 1 else 1, ROOM))


@dataclass(frozen=True)
class Verifier:
    panel: Panel
    basis: Basis
    material: Filtered
    explorer: Explorer
    allowance: Allowance

    async def verify(self, items: Mapping[str, Requirement], patches: Sequence[FilePatch], part: str) -> VerifiedPart:
        def check(answer: Verification) -> None:
            if missing := [key for key in items if all(each.id != key for each in answer.items)]:
                raise InvalidAnswer(f"These items have no answer: {', '.join(missing)}.")

        inquiry = Inquiry(self.panel, self.explorer, self.allowance)
        diff = Filtered("\n\n".join(patch.text for patch in patches))
        inquiry.add({"items": {key: item.text for key, item in items.items()}, "part": part, "diff": diff})

        async def ask(sections: Sections) -> VerifiedPart:
            answer = await inquiry.ask("verifier", Verification, self.material, sections, check=check)
            assessments = {key: await self._assess(answer, key, patches) for key in items}
            departures = [await self._departure(each, patches) for each in answer.departures]
            return VerifiedPart(patches, assessments, list(filter(None, departures)))

        verified = await ask({})
        # False quotes get one more try. Calling the answer invalid would fail the run, when the item is just not met.
        lost = {key: each.claim.quote for key, each in verified.items.items() if each.unproven}
        return await ask({"quotes-not-found": lost}) if lost else verified

    async def _assess(self, answer: Verification, key: str, patches: Sequence[FilePatch]) -> Assessment:
        claim = next(each for each in answer.items if each.id == key)
        evidence = _in_diff(patches, claim, removed=True) if claim.removed else await self._find(claim, patches)
        return Assessment(claim, evidence)

    async def _departure(self, said: DepartureClaim, patches: Sequence[FilePatch]) -> Departure | None:
        """The departure, if both its quotes are true."""
        anchor = next(filter(None, (document.find(said.plan_quote) for document in self.basis.documents)), None)
        evidence = await self._find(said, patches) or _in_diff(patches, said, removed=True)
        return Departure(said.what, anchor.quote, evidence, said.serious) if anchor and evidence else None

    async def _find(self, said: ItemClaim | DepartureClaim, patches: Sequence[FilePatch]) -> CodeQuote | None:
        """Finds the quote, in the named file first: a caller that was left behind may read like a changed one."""
        in_diff = _in_diff(patches, said, removed=False)
        return in_diff if in_diff and in_diff.path == said.path else await self._in_tree(said) or in_diff

    async def _in_tree(self, said: ItemClaim | DepartureClaim) -> CodeQuote | None:
        """Finds the quote outside the diff. What a plan says is no evidence of what the code does."""
        if not (self.allowance.turns and said.path and said.quote):
            return None
        for citation in await cite(self.explorer, [Proof(path=said.path, line=said.line, quote=said.quote)]):
            if citation.path not in self.basis.not_code and not self.panel.config.is_plan(citation.path):
                path = self.panel.privacy(citation.path)
                return CodeQuote(path, citation.anchor.line, citation.anchor.quote, removed=False, outside=True)
        return None


def _in_diff(patches: Sequence[FilePatch], said: ItemClaim | DepartureClaim, *, removed: bool) -> CodeQuote | None:
    named_first = sorted(patches, key=lambda patch: patch.path != said.path)
    return next(filter(None, (patch.find(said.quote, removed=removed) for patch in named_first)), None)
