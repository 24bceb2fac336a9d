"""Why a text has no review, and what it takes to try again."""

from typing import Literal

from pydantic import BaseModel

CauseKind = Literal[
    "draft",
    "maintainer",
    "command",
    "label",
    "paused",
    "closed",
    "locked",
    "permission",
    "config",
    "unreadable",
    "too_many",
    "limit",
    "budget",
    "no_model",
    "credentials",
    "credit",
    "access",
    "outage",
    "rejected",
    "invalid",
    "cancelled",
    "partial",
    "fault",
]


class Cause(BaseModel):
    """Why a text has no review."""

    kind: CauseKind
    detail: str = ""

    @property
    def needs_asking(self) -> bool:
        """Whether only a person may try again: a retry would pay for the same result, or go against their wish."""
        return self.kind in ("rejected", "invalid", "cancelled", "partial", "fault")

    @property
    def needs_a_new_event(self) -> bool:
        """Whether a retry waits for a push or a timer, and does not follow every tick and command."""
        return self.kind in ("limit", "credentials", "credit", "access", "outage", "budget")

    @property
    def passes_by_itself(self) -> bool:
        return self.kind in ("outage", "budget")

    @property
    def lifted_by_asking(self) -> bool:
        return self.kind in ("draft", "command", "label", "too_many")

    @property
    def is_waiting(self) -> bool:
        """Whether nothing went wrong. The check then says why there is no review, and no comment does."""
        return self.kind in ("draft", "maintainer", "command", "label", "closed", "locked", "permission")
