"""A pull request as one job read it from GitHub."""

from dataclasses import dataclass, field
from datetime import datetime

from app.deliberation.setup import Setup
from app.github.shapes import ChangedFile, Pull
from app.jobs.plan_finder import Found
from app.jobs.pull_context import PullContext
from app.ledger.causes import Cause
from app.ledger.cited_files import CitedFiles
from app.ledger.findings import Waiver
from app.ledger.ledger import Ledger
from app.ledger.plans import Snapshot
from app.plans import Document


@dataclass
class PullState:
    pr: PullContext
    ticket: int  # orders the reads of one pull request
    pull: Pull
    setup: Setup
    at: datetime  # on GitHub's clock
    known: Ledger  # as it was before this read
    covered: bool = True  # by config `branches`
    looked_in: str = ""  # what to say if there is no plan
    files: list[ChangedFile] = field(default_factory=list)  # all that it changes
    found: list[Found] = field(default_factory=list)
    changed_files: list[str] = field(default_factory=list)  # beside the plans, if there are any
    cited_files: CitedFiles = field(default_factory=CitedFiles)
    hold: Cause | None = None  # why its plans cannot be listed
    hold_override: Waiver | None = None  # in the merge queue: the pull request's own
    obstacle: Cause | None = None  # stops every run
    may_commit: bool = False  # the App has `contents: write`, and the branch is not in a fork
    outsider: bool = False  # it comes from a fork, by someone without write access

    @property
    def documents(self) -> dict[str, Document]:
        return {each.path: each.document for each in self.found if each.document}

    @property
    def paths(self) -> set[str]:
        return {each.path for each in self.found}

    @property
    def file_paths(self) -> set[str]:
        return {path for each in self.found for path in each.paths}

    @property
    def authors(self) -> set[str]:
        """The plans' authors who are known so far, in lower case.

        A waiver follows the text back, so whoever first proposed it counts as an author here too.
        """
        earlier = [snapshot.author.lower() for found in self.found for snapshot in self._earlier(found)]
        return {self.pull.author.lower(), *(self.known.requesters or self.pull.requesters), *earlier}

    @property
    def earlier_pulls(self) -> set[int]:
        """The numbers of the pull requests that had one of the plans before this one."""
        remembered = [plan.earlier_pulls for plan in self.known.known_files]
        current = [self.pulls_before(found) for found in self.found]
        return {number for numbers in [*remembered, *current] for number in numbers}

    def _earlier(self, found: Found) -> list[Snapshot]:
        """The snapshots from pull requests that were opened before this one, or had the text before it."""
        plan = self.known.plans.get(found.path)
        seen_here = (plan.seen_at if plan and plan.version == found.version else None) or self.at
        return [
            each
            for each in found.sources
            if each.number < self.pull.number or (each.plan.seen_at and each.plan.seen_at < seen_here)
        ]

    def pulls_before(self, found: Found) -> set[int]:
        numbers = {number for each in self._earlier(found) for number in (each.number, *each.plan.earlier_pulls)}
        return numbers - {self.pull.number}

    def is_older_than(self, ledger: Ledger) -> bool:
        """Whether the ledger already holds a read that began after this one."""
        return self.ticket < ledger.read_ticket
