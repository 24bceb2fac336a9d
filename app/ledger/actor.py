"""The person behind a command or a tick, and the reasons for which the rules can turn them down."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto

from app.ledger.findings import Waiver, new_uid
from app.ledger.ledger import Ledger


class Declined(Enum):
    """Why a command did not count. Each entry point puts it in its own words."""

    NEEDS_WRITE_ACCESS = auto()
    NEEDS_RIGHT_TO_WAIVE = auto()
    PLAN_CHANGED = auto()
    PULL_CLOSED = auto()
    NO_OPEN_FINDING = auto()
    NOT_SET_ASIDE = auto()
    NO_SUCH_DECISION = auto()
    NO_SUCH_OPTION = auto()
    DISPUTED_ALREADY = auto()
    NO_HEARING_LEFT = auto()
    EDIT_NOT_REVIEWED = auto()
    QUOTE_HIDDEN = auto()
    NOTHING_TO_OVERRIDE = auto()
    NO_OVERRIDE = auto()
    OVERRIDDEN_SINCE = auto()
    UNDONE_SINCE = auto()
    REVIEW_RUNNING = auto()


@dataclass(frozen=True, kw_only=True)
class Actor:
    who: str
    at: datetime
    may_write: bool
    may_waive: bool  # on every plan of the pull request
    owned_plans: frozenset[str] = frozenset()  # the paths of those on which they may as a code owner
    action_id: str = field(default_factory=new_uid)
    received: float = 0  # orders actions that GitHub stamped with the same second
    supplied_the_plan: bool = False  # as in a terminal, where nobody else can have changed it meanwhile

    def may_waive_on(self, path: str | None) -> bool:
        return self.may_waive or path in self.owned_plans

    def saw(self, ledger: Ledger, shown_at: datetime | None) -> bool:
        """Whether they acted after something was shown.

        GitHub stamps whole seconds. Within one the order is unknown, and matters only if there was another text.
        """
        if self.supplied_the_plan:
            return True
        if shown_at is None:
            return False
        return self.at > shown_at or (self.at == shown_at and not ledger.edited)

    def waiver(self, why: str, version: str) -> Waiver:
        return Waiver(who=self.who, why=why, at=self.at, version=version)
