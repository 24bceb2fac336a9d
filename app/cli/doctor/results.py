"""What one of doctor's checks found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class DoctorResult:
    """One line of `plan-panel doctor`."""

    check: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    fix: str = ""
