"""What /finalize remembers about a pull request, so that pushes, CI and Re-run can bring its result up to date."""

from typing import Literal

from pydantic import BaseModel

from app.ledger.finalize_result import FinalizeResult, FinalizeVerdict
from app.ledger.posts import Check


class PlanReference(BaseModel):
    """The plan as /finalize named it. With neither field, it is looked for in the pull request."""

    pull: int | None = None
    path: str | None = None


class PostedVerdict(BaseModel):
    verdict: FinalizeVerdict | None  # none if the run failed
    post: str  # the key of the comment that gives it


class Finalizing(BaseModel):
    plan: PlanReference
    head: str = ""  # the commit that `stage` and `result` are about
    stage: Literal["running", "done", "unfinished", "not started"] = "unfinished"
    result: FinalizeResult | Check | None = None  # format 1 kept only the check's text, which cannot follow CI
    last: PostedVerdict | None = None
    ci_reports: int = 0  # how often other checks have reported
    ci_reports_read: int = 0  # how many of those `result` takes in

    @property
    def is_behind_ci(self) -> bool:
        return isinstance(self.result, FinalizeResult) and self.ci_reports_read < self.ci_reports

    def begin(self, head: str, stage: Literal["running", "not started"]) -> None:
        self.head = head
        self.stage = stage
        self.result = None
