"""Where a /consult stands between its runs. Models read the descriptions of the texts that it holds."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from app.ledger.code_facts import CodeFact, Place
from app.ledger.decisions import Choice, Decision
from app.ledger.reviews import CodeCheck

Phase = Literal["requirements", "design", "slices", "done"]
Complexity = Literal["medium", "simple", "complex"]
StopReason = Literal["blocked", "answered", "people", "minor", "steady", "limit"]
NEXT_PHASE: dict[Phase, Phase] = {"requirements": "design", "design": "slices", "slices": "done"}

# The origins of a consultation's decisions.
QUESTION = "consult"
APPROVAL = "approval"
# The options of an approval.
APPROVE = "A"
ASK_FOR_CHANGES = "B"


class Requirements(BaseModel):
    title: str = Field(description="The work in at most 8 words.")
    goal: str = Field(description="Who needs what, and why, in at most 3 sentences.")
    needs: list[str] = Field(description="What must hold, one sentence each. Not how.")
    out_of_scope: list[str]
    acceptance: list[str] = Field(description="Statements that a reader of the code or a test can show to be true.")


class DesignSection(BaseModel):
    heading: str
    text: str


class Alternative(BaseModel):
    text: str
    cost: str
    benefit: str


class DesignChoice(BaseModel):
    topic: str
    options: list[Alternative] = Field(description="The two to four that were compared.")
    advice: str = Field(description="What the consultant advised, or empty if it has not spoken on this.")
    decision: str
    reason: str
    risks: str = Field(description="What remains, or empty.")
    major: bool = Field(description="Costly to reverse, or binds other modules or teams. It gets a decision record.")


class Design(BaseModel):
    overview: str = Field(description="At most 4 sentences.")
    parts: list[DesignSection] = Field(
        description="What changes where, data and contracts, failure, rollout: as needed."
    )
    choices: list[DesignChoice]


class Slice(BaseModel):
    title: str
    mode: Literal["implement", "half-open", "explore"]
    goal: str
    depends_on: list[int] = Field(description="Numbers of earlier slices, counting from 1.")
    steps: list[str]
    boundaries: list[str] = Field(description="The files that it may touch, and what it must leave alone.")
    acceptance: list[str]


class PhaseDiscussion(BaseModel):
    """How the rounds of one phase went."""

    rounds: int = 0
    stop: StopReason | Literal[""] = ""
    consultant: str = ""
    conclusions: list[str] = []
    assumptions: list[str] = []


class Consultation(BaseModel):
    task: str
    phase: Phase = "requirements"
    complexity: Complexity | None = None
    name: str = ""  # of its folder
    places: list[Place] = []  # what its roles have read
    facts: list[CodeFact] = []  # on which the latest text rests
    code: CodeCheck | None = None  # how much the latest run checked
    requirements: Requirements | None = None
    design: Design | None = None
    analysis: list[str] | None = None
    slices: list[Slice] = []
    discussions: dict[Phase, PhaseDiscussion] = {}

    pending: list[str] = []  # ids of the decisions that it waits for
    prompted: str = ""  # the act that asked for changes, once its sender was asked which
    settled: list[str] = []
    changes: list[str] = []  # asked for in this phase
    conflict: str = ""  # with an existing design, until a design is approved

    @property
    def has_work(self) -> bool:
        """Whether the models are next: it is neither finished nor waiting for people."""
        return self.phase != "done" and not self.pending

    def awaited(self, decisions: Sequence[Decision]) -> list[Decision]:
        return [decision for decision in decisions if decision.id in self.pending]

    def unexplained(self, decisions: Sequence[Decision]) -> Choice | None:
        """A request for changes that does not say which."""
        choices = [d.choice for d in self.awaited(decisions) if d.origin == APPROVAL]
        return next((c for c in choices if c and c.letter == ASK_FOR_CHANGES and not c.act.why), None)

    def unanswered(self, decisions: Sequence[Decision]) -> list[Decision]:
        return [each for each in self.awaited(decisions) if not each.choice or self.unexplained([each])]

    def answered(self, decisions: Sequence[Decision]) -> bool:
        return bool(self.awaited(decisions)) and not self.unanswered(decisions)

    def take_answers(self, decisions: Sequence[Decision]) -> bool:
        """Move on if people have said all that was asked. Their decisions then close, since work builds on them."""
        if not self.answered(decisions):
            return False
        for decision in self.awaited(decisions):
            choice = decision.choice
            assert choice is not None
            decision.lapsed = True
            if decision.origin == QUESTION:
                self.settled.append(f"{decision.question} {choice.text}")
                continue
            if choice.letter == APPROVE:
                self._approve()
            else:
                self.changes.append(choice.act.why)
        self.pending = []
        return True

    def _approve(self) -> None:
        if self.phase == "design":
            self.conflict = ""
        self.phase = NEXT_PHASE[self.phase]
        self.changes = []
