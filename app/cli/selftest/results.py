"""What a step or an assumption came to. Each is a function that returns what it saw, or raises one of these."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "failed", "not checked"]


class Failed(Exception):
    """It saw something other than what Plan Panel relies on."""


class NotChecked(Exception):
    """There was nothing to see. The message says why."""


@dataclass(frozen=True)
class SelftestResult:
    name: str
    status: Status
    detail: str
