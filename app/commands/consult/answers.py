"""The shapes in which a consultation's roles answer. Models read these descriptions."""

from typing import Literal

from pydantic import BaseModel, Field

from app.deliberation.answers import Proof, ProposedDecision, ProposedOption
from app.deliberation.claims import Claims
from app.deliberation.looking.turns import Looking
from app.ledger.consultation import Complexity, Design, Requirements, Slice
from app.llm import InvalidAnswer

MOST_CONCLUSIONS = 8
MOST_QUESTIONS = 6
MOST_SLICES = 8
MOST_SPEC_ITEMS = 32  # the template adds 18 lines, so a spec has 21 to 50

Status = Literal["answered", "needs clarification", "blocked", "not enough context"]
Hint = Literal[
    "none",
    "brainstorm",
    "design",
    "security",
    "performance",
    "estimate",
    "workflow",
    "troubleshoot",
    "panel",
    "design conflict",
    "outside facts",
    "human decision",
]


class LikelyAnswer(BaseModel):
    text: str
    cost: str = Field(description="Empty if unknown.")
    benefit: str = Field(description="Empty if unknown.")


def _dilemma(question: str, options: list[LikelyAnswer], recommended: str, reason: str) -> ProposedDecision:
    proposed = [ProposedOption(**option.model_dump(), rewrite="") for option in options]
    return ProposedDecision(
        question=question, background="", quote="", options=proposed, recommended=recommended, reason=reason
    )


class OpenQuestion(BaseModel):
    question: str
    decisive: bool = Field(description="Whether the draft would change with the answer.")
    impact: Literal["low", "high"]
    reversible: bool
    reach: Literal["local", "cross-module", "contract", "schema", "process"]
    needs: Literal["consultant", "missing context", "outside facts", "human decision"]
    options: list[LikelyAnswer] = Field(description="Two to four likely answers. The first is the one that you assume.")
    reason: str = Field(description="Why you assume the first, in one sentence.")

    @property
    def assumption(self) -> str:
        return f"{self.question} {self.options[0].text}"

    @property
    def dilemma(self) -> ProposedDecision:
        # Nobody can recommend a fact.
        advised = self.needs in ("consultant", "human decision")
        return _dilemma(self.question, self.options, "A" if advised else "", self.reason if advised else "")


class Position(Looking):
    """The lead's rolling summary."""

    changed: list[str] = Field(description="What the latest advice changed or added. Empty if nothing of substance.")
    conclusions: list[str] = Field(description=f"At most {MOST_CONCLUSIONS} that are confirmed, one sentence each.")
    questions: list[OpenQuestion] = Field(description=f"At most {MOST_QUESTIONS} that are still open.")
    code: Claims

    def check(self) -> None:
        if len(self.questions) > MOST_QUESTIONS:
            raise InvalidAnswer(f"Keep the {MOST_QUESTIONS} questions that matter most.")
        for question in self.questions:
            question.dilemma.check()


class RequirementsDraft(Position):
    complexity: Complexity
    draft: Requirements

    def check(self) -> None:
        super().check()
        if not (self.draft.title.strip() and self.draft.needs and self.draft.acceptance):
            raise InvalidAnswer("The requirements need a title, needs and acceptance criteria.")


class DesignDraft(Position):
    draft: Design

    def check(self) -> None:
        super().check()
        if not self.draft.parts or any(len(choice.options) < 2 for choice in self.draft.choices):
            raise InvalidAnswer("The design needs its parts, and each choice at least two options.")


class Advice(Looking):
    findings: list[str] = Field(description="Answers to the open questions, and what the draft gets wrong.")
    status: Status
    options: list[LikelyAnswer] = Field(description="Up to four for the main choice, the one that you recommend first.")
    recommendation: str
    same_recommendation: bool = Field(description="Whether it is in substance your last one.")
    risks: list[str]
    open_questions: list[str]
    code: Claims
    hint: Hint
    matter: str = Field(description="With a hint, or when blocked: the one question at stake. Otherwise empty.")

    @property
    def for_people(self) -> ProposedDecision | None:
        if self.status != "blocked" and self.hint not in ("outside facts", "human decision"):
            return None
        return _dilemma(self.matter, self.options, "" if self.hint == "outside facts" else "A", self.recommendation)

    def check(self) -> None:
        if self.lookups and not (self.findings or self.recommendation or self.matter):
            raise InvalidAnswer("No lookups are left. Answer from what you have read.")
        if dilemma := self.for_people:
            dilemma.check()
            if not self.matter.strip():
                raise InvalidAnswer("`matter` must hold the question for people.")


class Analysis(Looking):
    findings: list[str] = Field(description="At most 8, the weightiest first, each of at most 3 sentences.")
    code: Claims


class Contradiction(Proof):
    why: str


class Slicing(Looking):
    conflicts: list[Contradiction] = Field(description="With an existing design document. Usually empty.")
    slices: list[Slice]
    code: Claims

    def check(self, most: int) -> None:
        if not self.conflicts and not 1 <= len(self.slices) <= most:
            raise InvalidAnswer(f"Give at least one slice and at most {most}.")
        for number, each in enumerate(self.slices, 1):
            lists = each.steps, each.boundaries, each.acceptance
            if not all(lists) or sum(map(len, lists)) > MOST_SPEC_ITEMS:
                limit = f"at most {MOST_SPEC_ITEMS} in all"
                raise InvalidAnswer(f"Slice {number} needs steps, boundaries and acceptance criteria, {limit}.")
            if not all(1 <= other < number for other in each.depends_on):
                raise InvalidAnswer(f"Slice {number} may depend only on slices before it.")
