"""One plan in a pull request: its current text, its last finished review and its findings."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime

from pydantic import BaseModel

from app.ledger.causes import Cause
from app.ledger.decisions import Decision
from app.ledger.findings import FileMark, Finding, Waiver
from app.ledger.reviews import Review, Terms
from app.ledger.timeline import FirstReview
from app.ledger.undoing import Undoing
from app.plans import Anchor, Document


class PlanFile(BaseModel):
    """One file of a plan, as a pull request's head has it."""

    path: str
    blob: str
    hunks: list[tuple[int, int]] = []  # the ranges of lines that can take an inline comment
    changed: bool = True  # by the pull request; only such a file can take a thread


def list_files(document: Document) -> list[PlanFile]:
    """`Plan.files` for a text that is not a pull request's own. One file needs no list."""
    return [PlanFile(path=path, blob="") for path in document.paths] if len(document.files) > 1 else []


def blob_of(blobs: Sequence[str]) -> str:
    """Names the exact bytes of a plan's files. For one file it is git's own name."""
    return hashlib.sha256(" ".join(blobs).encode()).hexdigest() if len(blobs) > 1 else "".join(blobs)


class Plan(BaseModel):
    """What a ledger knows about one plan. Its text is a `Document`."""

    path: str  # its folder, or else its main file
    files: list[PlanFile] = []  # the main one first; see also `list_files`
    is_file: bool = True  # a description or a comment is reviewed, but never moves the gate
    followed: bool = False  # a plan outside the plan paths: it was moved there, or someone named it
    version: str  # digest of the text's substance
    seen_at: datetime | None = None  # when this version was first read, on GitHub's clock
    baseline: str | None = None  # the merged version that it edits
    earlier_pulls: set[int] = set()  # those that proposed this text first, or one that it was made from
    merged_in: list[int] = []  # the merged pull requests whose results it has taken over
    withheld_lines: int = 0
    terms: Terms = Terms()

    queued_at: datetime | None = None  # when its first review was queued, until that ends
    first_review: FirstReview | None = None
    review: Review | None = None
    findings: list[Finding] = []
    changed_diagrams: dict[str, FileMark] = {}  # since the review, as they are now
    precedents: list[str] = []  # what people settled when the merged version was reviewed
    cause: Cause | None = None
    retries: int = 0
    override: Waiver | None = None
    undoings: list[Undoing] = []  # of overrides, on this text or an earlier one; oldest first
    exempt_version: str = ""  # the text that was open before the App was installed
    doubtful: bool = False  # only the defaults matched it, and its path or headings are unlike a plan's
    asked_for: bool = False  # a person asked for its review
    called_a_plan: bool = False  # by the scoper, though the limit of plans then stopped its review
    not_a_plan_version: str = ""  # the text that the scoper called no plan

    @property
    def blob(self) -> str:
        return blob_of([file.blob for file in self.files])

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.files] or [self.path]

    @property
    def main_file(self) -> str:
        return self.paths[0]

    def file_of(self, anchor: Anchor | None) -> str:
        return anchor.file if anchor and anchor.file else self.main_file

    def short_name(self, file: str) -> str:
        """One of its files, less the plan's own folder."""
        return file.removeprefix(f"{self.path}/")

    def takes_thread(self, file: str) -> bool:
        return any(each.changed for each in self.files if each.path == file)

    @property
    def reviewed(self) -> bool:
        """Whether a review covers this text, its diagrams, and the files on which its blockers turn."""
        if self.changed_diagrams or any(finding.stale and finding.is_design_flaw for finding in self.findings):
            return False
        return self.review is not None and self.review.version == self.version and self.can_build_on(self.review)

    @property
    def up_to_date(self) -> bool:
        """Whether there is nothing to ask. A stale finding that is no blocker is asked about, but holds no merge."""
        return self.reviewed and not any(finding.stale for finding in self.findings)

    @property
    def diagrams(self) -> dict[str, FileMark]:
        return self.review.diagrams if self.review else {}

    @property
    def current_diagrams(self) -> dict[str, FileMark]:
        """Those that its review knows of, as they are now."""
        return self.diagrams | self.changed_diagrams

    @property
    def fingerprint(self) -> str:
        """Names its text and its diagrams."""
        return "+".join([self.version, *(mark.substance for mark in self.current_diagrams.values())])

    @property
    def watched_paths(self) -> set[str]:
        """The files outside the plan on which its review or its override rests."""
        diagrams = self.diagrams | (self.override.diagrams if self.override else {})
        return set(diagrams).union(*(finding.watched_paths for finding in self.findings if finding.watched))

    @property
    def rests_on_files(self) -> bool:
        return bool(self.watched_paths) or any(finding.missing for finding in self.open_findings)

    @property
    def proposal(self) -> str:
        """What the current text proposes, once a review has said so."""
        return self.review.proposal if self.review and self.reviewed else ""

    def can_build_on(self, review: Review) -> bool:
        return review.baseline in (None, self.baseline) and review.meets(self.terms)

    @property
    def overridden(self) -> bool:
        return self.override is not None and self.override.version == self.version

    def was_undone(self, override: Waiver) -> bool:
        """Whether someone has taken that override back, here or in a pull request that this plan has learnt from."""
        return any(undoing.ends(override, self.baseline) for undoing in self.undoings)

    def note_undoings(self, undoings: Iterable[Undoing]) -> None:
        """Adds those that it lacks, and drops its override if one of them ends it."""
        for undoing in undoings:
            if undoing not in self.undoings:
                self.undoings.append(undoing)
        self.undoings.sort(key=lambda undoing: undoing.at)
        if self.override and self.was_undone(self.override):
            self.override = None

    @property
    def exempt(self) -> bool:
        return self.exempt_version == self.version

    @property
    def may_be_no_plan(self) -> bool:
        """Whether the scoper's word can end its review. It cannot once anyone has treated the file as a plan."""
        has_a_record = self.review or self.findings or self.precedents
        return self.doubtful and not (self.asked_for or self.called_a_plan or has_a_record)

    @property
    def ruled_out(self) -> bool:
        return self.may_be_no_plan and self.not_a_plan_version == self.version

    @property
    def open_findings(self) -> list[Finding]:
        return sorted((finding for finding in self.findings if finding.open), key=lambda finding: finding.order)

    @property
    def blockers(self) -> list[Finding]:
        return [finding for finding in self.open_findings if finding.blocker]

    @property
    def definition_of_done(self) -> list[Finding]:
        return [f for f in self.open_findings if f.severity == "critical" and f.kind != "design"]

    @property
    def at_ceiling(self) -> bool:
        """Whether the design stands, and all that remains is for the code or a measurement to settle."""
        serious = [finding for finding in self.open_findings if finding.severity != "suggestion"]
        certain = self.reviewed and self.review is not None and not self.review.uncertain
        return certain and bool(serious) and all(finding.kind != "design" and finding.anchor for finding in serious)

    def finding(self, finding_id: str) -> Finding | None:
        return next((finding for finding in self.findings if finding.id == finding_id), None)

    def in_diff(self, line: int, end_line: int, file: str = "") -> bool:
        """Whether these lines of `file`, or else of its main file, can take an inline comment."""
        hunks = [hunk for each in self.files if each.path == (file or self.main_file) for hunk in each.hunks]
        return any(start <= line and end_line <= end for start, end in hunks)


class Snapshot(BaseModel):
    """What one pull request knows about one version of a plan, for others that carry the same text."""

    plan: Plan
    decisions: list[Decision]
    number: int = 0
    author: str = ""
