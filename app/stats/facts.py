"""The things that are counted. Each is listed once, with the moment that puts it in a period."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, TypeVar

Fate = Literal[
    "fixed",
    "dismissed",
    "overridden",
    "withdrawn",
    "settled",
    "removed",
    "merged_open",
    "closed_fixed",
    "closed_open",
    "open",
]
PullStatus = Literal["open", "merged", "closed", "terminal"]
K = TypeVar("K", bound=Hashable)


@dataclass(frozen=True, slots=True, kw_only=True)
class Fact:
    repository: str
    at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class PlanFact(Fact):
    """A plan, at its first review."""

    seconds_to_verdict: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class FindingFact(Fact):
    """A finding, when it was raised, with what has become of it since."""

    roles: tuple[str, ...]
    blocker: bool
    fate: Fate
    title: str
    plan: str
    number: int  # of the pull request in which it met that fate; 0 in a terminal
    pull_status: PullStatus
    url: str
    closed_at: datetime | None


@dataclass(frozen=True, slots=True, kw_only=True)
class PullFact(Fact):
    """A reviewed pull request, when it was first blocked or else first reviewed."""

    timed: bool  # an earlier release kept no times
    seconds_blocked: float | None  # None if it never was
    still_blocked: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class RunFact(Fact):
    """A run, when it started."""

    kind: str
    place: str  # its pull request's number, or its subject in a terminal
    gave_verdict: bool
    usd: float
    usd_by_role: dict[str, float]


@dataclass(frozen=True, slots=True, kw_only=True)
class RatingFact(Fact):
    roles: tuple[str, ...]
    rating: str


F = TypeVar("F", bound=Fact)


@dataclass
class Facts:
    all: list[Fact] = field(default_factory=list)

    def of(self, kind: type[F]) -> Iterator[F]:
        return (fact for fact in self.all if isinstance(fact, kind))

    def where(self, wanted: Callable[[Fact], bool]) -> "Facts":
        return Facts([fact for fact in self.all if wanted(fact)])

    def split(self, key: Callable[[Fact], K]) -> dict[K, "Facts"]:
        groups: defaultdict[K, Facts] = defaultdict(Facts)
        for fact in self.all:
            groups[key(fact)].all.append(fact)
        return dict(groups)
