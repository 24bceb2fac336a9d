"""The moments in a pull request's life that no run, finding or waiver holds."""

from datetime import datetime

from pydantic import BaseModel


class FirstReview(BaseModel):
    """The first review that a plan had in a pull request. Its run may be another pull request's."""

    run: str
    version: str
    at: datetime
    seconds: float | None  # since it was queued; None if it came with the text


class Blocked(BaseModel):
    """A stretch of time for which a reviewed plan held the merge."""

    since: datetime
    until: datetime | None = None


class Timeline(BaseModel):
    partial: bool = False  # it was reviewed before these moments were kept
    blocked: list[Blocked] = []
    merged_at: datetime | None = None
