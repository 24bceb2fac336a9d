"""A case: a flawed plan, perhaps its mended twin, and the key that says what was planted."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from app.code.tree import Tree
from app.deliberation.setup import Setup
from app.plans import Document


class PlanOrigin(BaseModel):
    path: str


class Flaw(BaseModel):
    id: str
    severity: Literal["blocker", "warning"]
    quote: str
    what: str
    source: PlanOrigin | None = None  # for a flaw that only the repository reveals


class Decoy(BaseModel):
    quote: str
    why_fine: str


class AnswerKey(BaseModel):
    path: str = Field(default="docs/plans/plan.md", min_length=1)  # the one name that reviewers see for both versions
    repository: str = Field(default="", pattern=r"^(?:\w[\w.-]*/\w[\w.-]*)?$")  # on GitHub, as OWNER/NAME
    commit: str = Field(default="", pattern=r"^(?:[0-9a-f]{40})?$")
    flaws: list[Flaw]
    decoys: list[Decoy] = []

    def planted(self, severity: str) -> list[str]:
        return [flaw.id for flaw in self.flaws if flaw.severity == severity]

    @property
    def named_decoys(self) -> dict[str, Decoy]:
        return {f"decoy-{number}": decoy for number, decoy in enumerate(self.decoys, 1)}


@dataclass(frozen=True)
class KeyedCase:
    name: str
    key: AnswerKey
    flawed: Document
    sound: Document | None
    setup: Setup
    tree: Tree
