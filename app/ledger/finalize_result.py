"""What checking a change against its plans found, and the verdict that follows from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from app.ledger.reviews import CodeCheck
from app.rendering.render import render

FAILING = ("failure", "timed_out", "action_required", "startup_failure")
FinalizeVerdict = Literal["SHIP", "FIX-FIRST"]
SkipReason = Literal["hidden", "credentials", "not code", "too large"]
ItemState = Literal["met", "not met", "needs a live check", "not checked"]


@dataclass(frozen=True)
class Requirement:
    source: Literal["review", "decision", "plan"]
    text: str


@dataclass(frozen=True)
class CodeQuote:
    path: str
    line: int
    quote: str
    removed: bool
    outside: bool = False  # it is in the tree, and not in the diff


@dataclass(frozen=True)
class Departure:
    what: str
    plan_quote: str
    evidence: CodeQuote
    serious: bool


@dataclass(frozen=True)
class CheckedItem:
    item: Requirement
    state: ItemState
    reason: str
    evidence: CodeQuote | None
    unproven: bool = False  # its state was given on a quote that is not in the code
    hidden: Sequence[str] = ()  # the files that it needs, and that config keeps from models


@dataclass(frozen=True)
class FinalizeResult:
    plans: list[str]
    reviewed: bool
    amended: list[str]  # the plans that the change itself edits
    items: list[CheckedItem]
    departures: list[Departure]
    skipped: dict[str, SkipReason]
    parts: int
    code: CodeCheck  # how much was read beyond the diff
    ci: dict[str, str | None]
    repository_url: str
    commit: str

    def having(self, state: ItemState) -> list[CheckedItem]:
        return [each for each in self.items if each.state == state]

    @property
    def failing(self) -> list[str]:
        return [name for name, conclusion in self.ci.items() if conclusion in FAILING]

    @property
    def unfinished(self) -> list[str]:
        return [name for name, conclusion in self.ci.items() if conclusion in (None, "cancelled", "stale")]

    @property
    def unread(self) -> list[str]:
        return [path for path, why in self.skipped.items() if why == "too large"]

    @property
    def verdict(self) -> FinalizeVerdict:
        departed = any(each.serious for each in self.departures)
        return "FIX-FIRST" if self.having("not met") or departed or self.failing or self.unread else "SHIP"

    @property
    def title(self) -> str:
        return str(render("finalize", "title", self))

    @property
    def report(self) -> str:
        return str(render("finalize", "report", self))

    @property
    def artifacts(self) -> dict[str, str]:
        return {"finalize.md": f"{self.report}\n"}
