"""A review: what config asks of it, what it records, and what it changes."""

from typing import Literal

from pydantic import BaseModel

from app.ledger.decisions import Decision
from app.ledger.findings import FileMark, Finding
from app.plans import Anchor

Mode = Literal["lite", "standard", "ultra"]
MODES: tuple[Mode, ...] = ("lite", "standard", "ultra")


class Terms(BaseModel):
    """What the repository's config asks for this path."""

    mode: Mode = "standard"
    roles: tuple[str, ...] = ()
    gate: Literal["fail", "advisory", "strict"] = "fail"
    inline: Literal["findings", "blockers", "none"] = "findings"


class Conflict(BaseModel):
    roles: list[str]
    issue: str
    resolution: str


class Consensus(BaseModel):
    """How the vendors of an ultra review lined up. Findings are named by title."""

    vendors: list[str]
    missing: list[str]
    agreed: list[str]
    alone: list[tuple[str, str]]
    disputed: list[tuple[str, str, str]]


class CodeCheck(BaseModel):
    """How far a review held the plan against the repository."""

    holds: Literal["code", "documents", "unsearched"]
    searches: int = 0
    files: list[str] = []
    unreadable: list[str] = []
    left_out: int = 0  # files that a sparse checkout lacks
    cut_short: bool = False  # the folder has files that were not listed
    timed_out: int = 0  # searches
    unproved: int = 0  # findings that were left out for want of proof

    def plus(self, other: "CodeCheck") -> "CodeCheck":
        return CodeCheck(
            holds=other.holds,
            searches=self.searches + other.searches,
            files=sorted({*self.files, *other.files}),
            unreadable=sorted({*self.unreadable, *other.unreadable}),
            left_out=other.left_out,
            cut_short=other.cut_short,
            timed_out=self.timed_out + other.timed_out,
            unproved=self.unproved + other.unproved,
        )


class Review(BaseModel):
    run: str = ""
    commit: str = ""
    version: str
    whole_version: str  # the last text that the whole panel read; drift is measured from it
    baseline: str | None = None  # set when only the edit to this merged text was reviewed
    terms: Terms = Terms()
    mode: Mode
    seats: dict[str, str]  # role, and why it sat
    trivial: bool = False
    proposal: str = ""  # what the plan proposes, or the edit if there is a `baseline`
    summary: str = ""
    confidence: float = 1
    vague: bool = False
    questions: list[str] = []
    conflicts: list[Conflict] = []
    gaps: list[str] = []
    read: list[str] = []
    unread: list[str] = []
    unread_diagrams: dict[str, str] = {}  # and why
    diagrams: dict[str, FileMark] = {}  # as they stood, those that were missing or damaged too
    code: CodeCheck | None = None
    idle_patterns: list[str] = []  # of config, which match no file
    substitutions: list[str] = []  # which models answered in place of others, and why
    consensus: Consensus | None = None

    @property
    def uncertain(self) -> bool:
        return self.vague or self.confidence < 0.5

    def meets(self, terms: Terms) -> bool:
        """Whether it went as deep as these terms ask. A review made under laxer config does not count."""
        deep_enough = max(MODES.index(self.terms.mode), MODES.index(self.mode)) >= MODES.index(terms.mode)
        required = {role.lstrip("+") for role in terms.roles if not role.startswith("-")}
        none_left_out = all(role.startswith("+") for role in self.terms.roles)
        return deep_enough and (self.terms.roles == terms.roles or (none_left_out and required <= self.seats.keys()))


class Outcome(BaseModel):
    """What a review changes. With no `review` it only adds findings."""

    review: Review | None
    not_a_plan: bool = False  # the scoper ended it
    raised: list[Finding] = []
    revised: list[Finding] = []
    decisions: list[Decision] = []
    moved: dict[str, Anchor] = {}  # settled decisions that the edited plan still follows, by uid
    reopened: list[str] = []  # uids of those that it does not
    artifacts: dict[str, str] = {}  # files for the run's archive
