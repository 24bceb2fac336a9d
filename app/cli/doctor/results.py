"""What one of doctor's checks found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Result:
    check: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    fix: str = ""
