"""What /finalize remembers about a pull request, so that pushes and Re-run can repeat it."""

from typing import Literal

from pydantic import BaseModel

FinalizeVerdict = Literal["SHIP", "FIX-FIRST"]


class PlanReference(BaseModel):
    """The plan as /finalize named it. With neither field, it is looked for in the pull request."""

    pull: int | None = None
    path: str | None = None


class PostedVerdict(BaseModel):
    verdict: FinalizeVerdict
    post: str  # the key of the comment that gives it


class Finalizing(BaseModel):
    plan: PlanReference
    last: PostedVerdict | None = None
