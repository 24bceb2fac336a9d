"""What a challenge found, and the files that its run keeps."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from app.commands.challenge.defence import Exchange
from app.deliberation.writing import WrittenPlan
from app.ledger.decisions import Decision
from app.ledger.reviews import CodeCheck
from app.plans import Document, Edit, patch, place
from app.rendering.render import render

PATCH_FILE = "changes.patch"

PlanState = Literal["unchanged", "awaiting update", "updated"]


@dataclass(frozen=True)
class NewPlan:
    """The plan of a challenge that began as a task."""

    written: WrittenPlan
    revised: Document  # with the accepted edits made


@dataclass(frozen=True)
class ChallengeResult:
    document: Document  # the text that was attacked
    exchanges: list[Exchange]  # from high priority to low
    unquoted: int  # how many points were dropped because their quote is not in the plan
    code: CodeCheck
    new_plan: NewPlan | None = None
    earlier_decisions: list[Decision] = field(default_factory=list)  # on this plan, and open when the challenge ended

    @property
    def edits(self) -> list[Edit]:
        """The edits that the author accepted."""
        return [edit for exchange in self.exchanges for edit in exchange.edits]

    @property
    def conflicts(self) -> list[Exchange]:
        return [exchange for exchange in self.exchanges if exchange.conflict]

    @property
    def decisions(self) -> list[Decision]:
        """This challenge's decisions, and then the earlier ones. Two points can lead to the same decision."""
        raised = {exchange.decision.uid: exchange.decision for exchange in self.exchanges if exchange.decision}
        return [*raised.values(), *self.earlier_decisions]

    @property
    def open_decisions(self) -> list[Decision]:
        return [decision for decision in self.decisions if decision.open]

    @property
    def contested(self) -> bool:
        return bool(self.conflicts or self.open_decisions)

    def count(self, outcome: str) -> int:
        return len([exchange for exchange in self.exchanges if exchange.response.outcome == outcome])

    def artifacts(self, edits: Sequence[Edit] = ()) -> dict[str, str]:
        """The run's files, by name. `edits` are those on offer for a plan that already exists."""
        files = {"plan.md": self.document.text, "challenge.md": f"{render('challenge', 'report', self)}\n"}
        if self.new_plan:
            return files | self.new_plan.written.task.artifacts() | {"revised.md": self.new_plan.revised.text}
        placed, _ = place(self.document, edits)
        if placed:
            files[PATCH_FILE] = patch(self.document, placed)
        return files


def run_outcome(results: Sequence[ChallengeResult]) -> str:
    """The word that the run's record gets."""
    return "contested" if any(result.contested for result in results) else "settled"


def plan_state(edits: Sequence[Edit], *, written: bool) -> PlanState:
    """`written` says whether the edits were made. Those that must be made by hand also await an update."""
    if written:
        return "updated"
    return "awaiting update" if edits else "unchanged"
