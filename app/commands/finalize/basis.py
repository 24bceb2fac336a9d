"""The plans that code is checked against, and what their reviews left on record."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from app.deliberation.panel import Refused
from app.ledger.decisions import Decision
from app.ledger.findings import Finding
from app.ledger.plans import Plan
from app.plans import Document

MOST_PLANS = 30


@dataclass(frozen=True)
class Basis:
    documents: Sequence[Document]
    plans: Sequence[Plan] = ()  # as the ledgers know them
    decisions: Sequence[Decision] = ()
    left_out: Collection[str] = ()  # a plan's other files, where one slice stands for it

    @property
    def paths(self) -> list[str]:
        return [document.path for document in self.documents]

    @property
    def file_paths(self) -> list[str]:
        return [path for document in self.documents for path in document.paths]

    @property
    def not_code(self) -> set[str]:
        """Every file of the plans. What a plan says is no evidence of what the code does."""
        return {*self.file_paths, *self.left_out}

    @property
    def definition_of_done(self) -> list[Finding]:
        return [finding for plan in self.plans for finding in plan.definition_of_done]

    @property
    def reviewed(self) -> bool:
        return any(plan.review or plan.findings for plan in self.plans)


def refuse_too_many_plans(count: int) -> None:
    if count > MOST_PLANS:
        raise Refused(f"That is {count} plans, over the limit of {MOST_PLANS}. Name the one that this code implements.")
