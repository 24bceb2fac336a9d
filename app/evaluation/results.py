"""What each arm made of each case."""

from typing import Literal

from pydantic import BaseModel

from app.evaluation.expense import Expense
from app.evaluation.keys import AnswerKey
from app.ledger.findings import Severity

Arm = Literal["panel", "lite", "agent"]
Stage = Literal["flawed", "sound", "fix"]  # `fix` is the sound text pushed over the flawed one


class ShownFinding(BaseModel):
    """A finding as the author would meet it."""

    severity: Severity
    blocker: bool
    title: str
    failure: str
    quote: str
    proof: list[str] = []  # path and line of each checked quote from the repository
    roles: list[str] = []
    matches: list[str] = []  # the key's flaws and decoys
    match_reason: str = ""


class Trial(BaseModel):
    """One arm's review of one text. With an `error` there is no result, and the rest means nothing."""

    arm: Arm
    stage: Stage
    error: str = ""
    verdict: str = "NOT REVIEWED"
    stopped: bool = True
    findings: list[ShownFinding] = []
    stopped_before: bool = False
    blockers_before: int = 0
    blockers_closed: int = 0
    models: list[str] = []
    expense: Expense = Expense()
    cost_usd: float = 0
    seconds: float = 0


class CaseResult(BaseModel):
    case: str
    repeat: int
    key: AnswerKey
    trials: list[Trial]
    matching_error: str = ""

    def trial(self, arm: Arm, stage: Stage) -> Trial | None:
        return next((trial for trial in self.trials if (trial.arm, trial.stage) == (arm, stage)), None)

    @property
    def errors(self) -> list[str]:
        failed = [f"{trial.arm}, {trial.stage}: {trial.error}" for trial in self.trials if trial.error]
        return failed + ([f"matching: {self.matching_error}"] if self.matching_error else [])
