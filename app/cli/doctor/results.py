"""What one of doctor's checks found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class DoctorResult:
    check: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    fix: str = ""
