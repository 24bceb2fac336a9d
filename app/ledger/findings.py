"""A finding, and the ways in which it opens and closes."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal
from uuid import uuid4

from pydantic import BaseModel, Field

from app.diagrams.kinds import is_drawing
from app.plans import Anchor, Document, Edit, Suggestion, suggest

Severity = Literal["critical", "warning", "suggestion"]
Kind = Literal["design", "implementation", "empirical"]
Status = Literal["open", "fixed", "gone", "withdrawn", "dismissed", "settled"]
KeptOpen = Literal["unquoted", "still_there", "hidden"]

SEVERITIES: tuple[Severity, ...] = ("critical", "warning", "suggestion")
WAIVED: tuple[Status, ...] = ("withdrawn", "dismissed", "settled")


def new_uid() -> str:
    return uuid4().hex[:16]


class FileMark(BaseModel):
    """Names a file's content. Both fields are empty where there is no file."""

    blob: str = ""
    substance: str = ""

    def same_as(self, other: "FileMark | None") -> bool:
        # The substance is that of the filtered text, so a change of config can give one blob two.
        return other is not None and (self.substance == other.substance or "" != self.blob == other.blob)


def differing(then: Mapping[str, FileMark], now: Mapping[str, FileMark]) -> dict[str, FileMark]:
    """The files that have changed in substance, as they are now."""
    return {path: now[path] for path, mark in then.items() if path in now and not mark.same_as(now[path])}


class Waiver(BaseModel):
    """Who set something aside, why, and on which version of the plan."""

    who: str
    why: str
    at: datetime
    version: str
    diagrams: dict[str, FileMark] = {}  # of an override: the plan's, as they then stood


class Citation(BaseModel):
    """A checked quote from a file of the repository."""

    path: str
    anchor: Anchor
    commit: str = ""
    code: str = ""  # the quoted lines as they are laid out, unless the file is a document
    repository: str = ""  # of a central record, whose `path` starts with it

    @property
    def line(self) -> int | None:
        """None in a drawing: its words are quoted from a summary, whose lines are not the file's."""
        return None if is_drawing(self.path) else self.anchor.line

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class Hearing(BaseModel):
    """A dispute that was heard: what the person said, and what the arbiter answered."""

    version: str
    argument: str
    reason: str


class Finding(BaseModel):
    """One flaw in a plan, with its quotes and whether it is still open."""

    id: str = ""  # F1, F2, ... within one pull request
    uid: str = Field(default_factory=new_uid)  # the same in every pull request that carries the plan
    roles: list[str]
    severity: Severity
    kind: Kind
    title: str
    failure: str
    fix: str
    rewording: Edit | None = None  # the whole fix, where that is a change to the quoted passage
    suggestion: Suggestion | None = None  # the rewording as lines of the file, if GitHub can commit it safely
    anchor: Anchor | None
    displaced: bool = False  # the quote is from an earlier text, so its lines mean nothing now
    citations: list[Citation] = []
    missing: str = ""  # a name that the plan relies on, and that code has found to be in no file
    missing_at: str = ""  # the commit at which that last held
    unproved: bool = Field(default=False, exclude=True)  # it rests on code and has no proof yet; never stored
    rank: int = 0
    missed_earlier: bool = False

    status: Status = "open"
    version: str  # the text on which a model last ruled on it
    reason: str = ""  # the model's, for closing it
    fixed_by: Anchor | None = None
    mended: bool = False  # a change outside the plan closed it, and so another may bring it back
    mended_by: list[Citation] = []
    ruled_on: dict[str, FileMark] = {}  # the files on which it rests, when a model last ruled on it
    stood_on: dict[str, FileMark] = {}  # the same, when a model last ruled that it stands
    changed_files: dict[str, FileMark] = {}  # those that have changed since the last ruling, as they are now
    refuted_by: list[Citation] = []
    kept_open: KeptOpen | None = None  # why code did not let a model close it
    waiver: Waiver | None = None
    waived_at: datetime | None = None  # the last waiver or its undoing; the newest wins between pull requests
    disputed_on: list[str] = []  # a version for each hearing
    hearings: list[Hearing] = []  # those on the last such version

    raised_in: str = ""
    closed_in: str = ""
    failed_fixes: int = 0
    returns: int = 0

    @property
    def open(self) -> bool:
        return self.status == "open"

    @property
    def is_design_flaw(self) -> bool:
        return self.severity == "critical" and self.kind == "design" and self.anchor is not None

    @property
    def blocker(self) -> bool:
        return self.open and self.is_design_flaw

    @property
    def watched(self) -> bool:
        """Whether a change to one of its files can close it, or open it again."""
        return self.open or (self.mended and self.status not in WAIVED)

    @property
    def watched_paths(self) -> set[str]:
        """The files that it rests on, but no central record: no pull request here can change one."""
        return {*self.ruled_on, *(each.path for each in [*self.citations, *self.mended_by] if not each.repository)}

    @property
    def quotes(self) -> list[tuple[str, str]]:
        """The path and words of each quote that shows it to be open, or mended."""
        return [(each.path, each.anchor.quote) for each in (self.citations if self.open else self.mended_by)]

    @property
    def stale(self) -> bool:
        """Whether it has to be asked about again, because one of its files has changed."""
        return self.watched and bool(self.changed_files)

    @property
    def order(self) -> tuple[bool, int, int]:
        return not self.is_design_flaw, SEVERITIES.index(self.severity), self.rank

    def waive(self, status: Status, waiver: Waiver) -> None:
        self.status = status
        self.waiver = waiver
        self.waived_at = waiver.at

    def reopen(self, at: datetime) -> None:
        self.status = "open"
        self.waiver = None
        self.waived_at = at

    def relocate(self, document: Document) -> None:
        """Moves the quote to its lines in this text, or notes that it is no longer there."""
        if self.anchor:
            found = document.find_again(self.anchor)
            if found is None or found.passage != self.anchor.passage:
                self.drop_rewording()
            elif not (self.suggestion and self.suggestion.still_fits(document)):
                self.reword(document, self.rewording)
            self.anchor = found or self.anchor
            self.displaced = found is None

    def reword(self, document: Document, edit: Edit | None) -> None:
        self.rewording = edit
        self.suggestion = suggest(document, edit) if edit else None

    def drop_rewording(self) -> None:
        self.rewording = None
        self.suggestion = None

    def same_point(self, other: "Finding") -> bool:
        quotes = [finding.anchor and finding.anchor.quote for finding in (self, other)]
        return quotes[0] == quotes[1] and self.severity == other.severity and self.title.lower() == other.title.lower()
