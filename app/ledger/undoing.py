"""The record of an override that was taken back. It follows the plan, so that no copy of the override returns."""

from datetime import datetime

from pydantic import BaseModel

from app.ledger.findings import Waiver


class Undoing(BaseModel):
    """Who took an override back, and why."""

    who: str
    why: str
    at: datetime
    override: Waiver
    baseline: str | None = None  # the merged version that the plan then edited

    def ends(self, override: Waiver, baseline: str | None) -> bool:
        """Whether `override`, on an edit of `baseline`, is the one taken back or an earlier one of that proposal."""
        undone = self.override
        if (override.who, override.at, override.why) == (undone.who, undone.at, undone.why):
            return True  # a merge may have carried it to another version
        return override.version == undone.version and self.baseline in (None, baseline) and override.at < self.at
