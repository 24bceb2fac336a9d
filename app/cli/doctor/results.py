"""What one of doctor's checks found."""

from dataclasses import dataclass
from typing import Literal

APP_SETTINGS = "In the App's settings on GitHub"


@dataclass(frozen=True)
class DoctorResult:
    """One line of `plan-panel doctor`."""

    check: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    fix: str = ""
