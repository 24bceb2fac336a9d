"""What the App or a terminal has gathered about stuck work. Nothing here is filtered yet."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from app.code.tree import Tree
from app.ledger.decisions import Decision
from app.ledger.plans import Plan

MOST_COMMITS = 5
MOST_FAILED_CHECKS = 3  # of one commit
MOST_CASES = 20


@dataclass(frozen=True)
class WorkNote:
    """A comment, a description, a log or an annotation."""

    source: str  # such as "a comment by dana"
    text: str
    path: str | None = None  # the file that it is attached to
    long: bool = False  # more of it is read


@dataclass(frozen=True)
class FailedCheck:
    name: str
    output: str
    annotations: Sequence[WorkNote] = ()
    log: str = ""  # of the steps that failed


@dataclass(frozen=True)
class PastCommit:
    sha: str
    message: str
    files: dict[str, str]  # each changed file's path, and its path before the commit
    before: Tree
    after: Tree
    failed_checks: Sequence[FailedCheck] = ()


@dataclass(frozen=True)
class ReviewedPlan:
    plan: Plan
    decisions: Sequence[Decision]
    read_text: Callable[[], Awaitable[str | None]]


class EarlierCase(BaseModel):
    """An earlier quorum, and what people chose."""

    where: str
    problem: str
    bottleneck: str
    offered: list[str]
    chosen: str

    @classmethod
    def of(cls, where: str, decision: Decision) -> "EarlierCase":
        return cls(
            where=where,
            problem=decision.question,
            bottleneck=decision.background,
            offered=[option.text for option in decision.options],
            chosen=choice.text if (choice := decision.choice) else "",
        )


@dataclass(frozen=True)
class StuckSources:
    """Each list is oldest first."""

    commits: Sequence[PastCommit]
    notes: Sequence[WorkNote]
    plans: Sequence[ReviewedPlan]
    earlier_cases: Sequence[EarlierCase]
    tier_raised: bool  # a top-tier model was advised earlier
    name: str = ""  # of this work, as earlier cases would call it
