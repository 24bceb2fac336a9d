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
    """Why the work counts as stuck."""

    kind: Literal["asked", "survived", "returned", "ci", "idle"] = "asked"
    finding: str = ""  # the id of the blocker that survived or returned
    check: str = ""  # the name of the CI check that keeps failing
    minutes: int = 0  # how long the pull request has been idle


class Setbacks(BaseModel):
    """How often a finding has outlived a fix, and how often it has come back."""

    failed_fixes: int = 0
    returns: int = 0


class StuckState(BaseModel):
    quorums: list[str] = []  # the id of each one's decision
    followed: str = ""  # the act whose choice last restarted the counts
    tier_raised: bool = False

    noticed: bool = False  # the App speaks up once between restarts
    offer: str = ""  # the id of the decision that offers the quorum, while it can be taken up
    offer_answer: str = ""  # the last act on that offer that was followed up
    trigger: Trigger = Trigger()

    at_restart: dict[str, Setbacks] = {}  # by finding's uid; only setbacks since then count
    head: str = ""  # followed only where config counts CI or idle time
    red_pushes: dict[str, int] = {}  # by check
    idle_at: float = 0  # when to see whether the head is still red; 0 once that is known

    @property
    def exhausted(self) -> bool:
        return len(self.quorums) >= MOST_QUORUMS

    def restart(self, findings: Iterable[Finding]) -> None:
        """Count every kind of setback from zero again."""
        self.at_restart = {
            finding.uid: Setbacks(failed_fixes=finding.failed_fixes, returns=finding.returns) for finding in findings
        }
        self.noticed = False
        self.red_pushes = {}
        self.idle_at = 0

    def count_push(self, failed: Iterable[str], passed: Iterable[str]) -> None:
        """Count each check's run of red pushes. One that never finished on this push keeps its count."""
        for name in passed:
            self.red_pushes.pop(name, None)
        for name in failed:
            self.red_pushes[name] = self.red_pushes.get(name, 0) + 1

    def circling(self, blockers: Iterable[Finding]) -> Trigger | None:
        """The first sign that the work goes round in circles, if there is one."""
        for finding in blockers:
            before = self.at_restart.get(finding.uid, Setbacks())
            if finding.failed_fixes - before.failed_fixes >= FAILED_FIXES:
                return Trigger(kind="survived", finding=finding.id)
            if finding.returns - before.returns >= RETURNS:
                return Trigger(kind="returned", finding=finding.id)
        red = sorted(name for name, pushes in self.red_pushes.items() if pushes >= FAILED_PUSHES)
        return Trigger(kind="ci", check=red[0]) if red else None
