"""The shapes in which the panel's roles answer. Models read these descriptions.

Every field is asked for, but a model that is not held to the schema leaves out empty ones. A field has a default only
if its silence cannot lose a finding or open the gate.
"""

from collections.abc import Collection, Iterable
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from app.deliberation.looking.turns import Looking
from app.ledger.decisions import LETTERS, Decision, Option, Priority
from app.ledger.findings import Kind, Severity
from app.llm import InvalidAnswer
from app.plans import Document, Edit


class Seat(BaseModel):
    role: str
    reason: str = Field(description="A few words on what in the plan calls for this role.")


class Scope(BaseModel):
    is_plan: bool
    complexity: Literal["trivial", "moderate", "complex"]
    tags: list[str]
    seats: list[Seat]
    proposal: str = ""


class Proof(BaseModel):
    path: str
    line: int = 0
    quote: str = Field(description="One to three adjacent lines, copied exactly, without their numbers.")


RestsOnCode = Annotated[bool, Field(description="Whether your reason turns on what today's code does.")]
Proofs = Annotated[list[Proof], Field(description="If it rests on code: the one to three places that show it.")]
PlanQuote = Annotated[
    str, Field(description="The sentence or clause of the plan that shows it, copied exactly. Or empty.")
]


class ProposedFinding(BaseModel):
    quote: str = Field(description="One sentence or clause of the plan, copied exactly.")
    failure: str = Field(description="How it goes wrong: the trigger, the steps and the harm, in at most 3 sentences.")
    title: str = Field(description="The flaw as a statement, in at most 12 words.")
    fix: str = Field(description="The smallest change to the plan that removes it, in at most 2 sentences.")
    rewrite: str = Field(
        default="",
        description="If rewording `quote` is the whole fix: the plan text to stand in its exact place. Else empty.",
    )
    severity: Severity
    kind: Kind
    basis: Literal["plan", "code", "guess"] = Field(
        description="plan: it follows from the plan alone. code: from files that you have read. "
        "guess: it turns on code that you have not seen."
    )
    proof: list[Proof] = Field(description="For code: the one to three places that show it, the most telling first.")
    missing: str = Field(
        default="", description="If the flaw is that the plan relies on a name or path that does not exist: that."
    )


class ReviewerAnswer(Looking):
    findings: list[ProposedFinding]
    remark: str = Field(default="", description="Empty, unless the judge asked you a question: then your answer.")


class Requote(BaseModel):
    id: str
    quote: str


class Requotes(BaseModel):
    quotes: list[Requote]


class Standing(BaseModel):
    id: str
    reason: str = Field(default="", description="One sentence. Empty if nothing that bears on it has changed.")
    state: Literal["open", "fixed", "gone"]
    quote: str = Field(
        default="", description="From the current plan: the fixing text, or where the flaw has moved to. Or empty."
    )


class Adherence(BaseModel):
    id: str
    followed: bool
    quote: str = Field(description="The passage of the current plan that follows the choice, or empty.")


class Recheck(Looking):
    earlier: list[Standing]
    decisions: list[Adherence]
    findings: list[ProposedFinding]


class Ruling(BaseModel):
    id: str
    reason: str = Field(default="", description="One sentence, for a downgrade or a rejection. Else empty.")
    ruling: Literal["uphold", "merge", "downgrade", "reject"]
    into: str = Field(
        default="", description="For merge, or a downgrade that repeats another: that finding's id. Else empty."
    )
    severity: Severity
    kind: Kind
    from_edit: bool = Field(description="Whether the flaw is absent without the `edit`.")
    proof: list[Proof] = Field(default=[], description="Needed to keep an unproved finding. Else empty.")
    plan_alone: bool = Field(
        default=False, description="True only for an unproved finding that holds whatever the code says."
    )


class ReviewerConflict(BaseModel):
    roles: list[str]
    issue: str
    ask_role: str = Field(
        description="One of `roles-you-may-question`, if its answer to one pointed question could change your ruling. "
        "You then rule again, with the `testimony`. Or empty."
    )
    question: str
    resolution: str = Field(description="How you settled it, or empty.")


class ProposedOption(BaseModel):
    text: str
    cost: str = Field(description="Empty if unknown.")
    benefit: str = Field(description="Empty if unknown.")
    rewrite: str = Field(description="Text to stand in place of the quote if this is chosen, or empty.")


class ProposedDecision(BaseModel):
    """A choice for people."""

    question: str
    background: str
    quote: str = Field(description="The passage concerned, copied exactly, or empty.")
    options: list[ProposedOption] = Field(description="Two to four that exclude one another.")
    recommended: str = Field(description="A, B, C or D by position, or empty.")
    reason: str

    def check(self) -> None:
        if not 2 <= len(self.options) <= len(LETTERS):
            raise InvalidAnswer("A decision needs two to four options.")

    def decision(self, document: Document | None, origin: str, priority: Priority) -> Decision:
        anchor = document.find(self.quote) if document else None
        options = [
            Option(
                text=way.text,
                details={"Cost": way.cost, "Benefit": way.benefit},
                edit=Edit(self.quote, way.rewrite) if anchor and way.rewrite else None,
            )
            for way in self.options
        ]
        letter = self.recommended.strip().upper()
        return Decision(
            origin=origin,
            question=self.question,
            background=self.background,
            options=options,
            recommended=letter if letter in tuple(LETTERS[: len(options)]) else "",
            reason=self.reason,
            priority=priority,
            anchor=anchor,
        )


class PanelDecision(ProposedDecision):
    findings: list[str] = Field(description="Ids of the findings that any of the options would settle.")


class Judgment(Looking):
    rulings: list[Ruling] = Field(description="One for each new finding, the most important first.")
    earlier: list[Standing]
    missed: list[ProposedFinding] = Field(description="Criticals that you can prove and nobody raised. Usually none.")
    conflicts: list[ReviewerConflict] = Field(
        default=[],
        description="Only where roles want incompatible things, or disagree on a fact. Severity is no conflict.",
    )
    decisions: list[PanelDecision]
    gaps: list[str] = Field(default=[], description="Areas at stake that no reviewer covered. Usually none.")
    too_vague: bool = Field(
        description="It says too little to tell whether it would work. A short note on a small matter is not vague."
    )
    questions: list[str] = Field(default=[], description="For the author, if too vague or your confidence is low.")
    confidence: float = Field(
        description="From 0 to 1: that you have told rightly whether a design flaw stands. Under 0.5 holds the merge."
    )
    summary: str = Field(description="One or two short sentences for the author.")


class Stance(BaseModel):
    id: str
    reason: str
    agrees: bool


class Weighing(BaseModel):
    stances: list[Stance]


class Appeal(Looking):
    reason: str = Field(description="At most 4 short sentences, addressed to the person.")
    quote: PlanQuote
    rests_on_code: RestsOnCode
    proof: Proofs
    on_their_word: bool = Field(description="Whether withdrawing means trusting what neither plan nor code shows.")
    withdraw: bool


def require_each_once(answered: Iterable[str], asked: Collection[str]) -> None:
    if sorted(answered) != sorted(asked):
        raise InvalidAnswer(f"Answer each of these exactly once: {', '.join(asked)}.")
