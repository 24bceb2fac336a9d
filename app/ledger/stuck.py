"""What /stuck remembers about a pull request, and when that counts as going round in circles."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from app.ledger.findings import Finding

FAILED_FIXES = 3
RETURNS = 2
FAILED_PUSHES = 3
MOST_QUORUMS = 3


class Trigger(BaseModel):
    kind: Literal["asked", "survived", "returned", "ci", "idle"] = "asked"
    subject: str = ""  # the finding's id, the check's name, or the minutes


class Impasse(BaseModel):
    quorums: list[str] = []  # the id of each one's decision
    followed: str = ""  # the act whose choice last restarted the counts
    tier_raised: bool = False

    noticed: bool = False  # the App speaks up once between restarts
    offer: str = ""  # the id of the decision that offers the quorum, while it can be taken up
    offer_answer: str = ""  # the act that answered the offer, once it has been acted on
    trigger: Trigger = Trigger()

    forgiven: dict[str, tuple[int, int]] = {}  # by finding: its failed fixes and returns at the last restart
    head: str = ""  # followed only where config counts CI or idle time
    red_pushes: dict[str, int] = {}  # by check
    idle_at: float = 0  # when to see whether the head is still red; 0 once that is known

    @property
    def exhausted(self) -> bool:
        return len(self.quorums) >= MOST_QUORUMS

    def restart(self, findings: Iterable[Finding]) -> None:
        self.forgiven = {finding.uid: (finding.failed_fixes, finding.returns) for finding in findings}
        self.noticed, self.red_pushes, self.idle_at = False, {}, 0

    def count_push(self, failed: Iterable[str], passed: Iterable[str]) -> None:
        """A check that never finished on that push says nothing either way."""
        for name in passed:
            self.red_pushes.pop(name, None)
        self.red_pushes |= {name: self.red_pushes.get(name, 0) + 1 for name in failed}

    def circling(self, blockers: Iterable[Finding]) -> Trigger | None:
        for finding in blockers:
            fixes, returns = self.forgiven.get(finding.uid, (0, 0))
            if finding.failed_fixes - fixes >= FAILED_FIXES:
                return Trigger(kind="survived", subject=finding.id)
            if finding.returns - returns >= RETURNS:
                return Trigger(kind="returned", subject=finding.id)
        red = sorted(name for name, pushes in self.red_pushes.items() if pushes >= FAILED_PUSHES)
        return Trigger(kind="ci", subject=red[0]) if red else None
