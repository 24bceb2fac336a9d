"""What is left of an installation's requests for the hour, as each reply tells it."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

_HEADERS = ("x-ratelimit-limit", "x-ratelimit-remaining", "x-ratelimit-reset")


@dataclass(frozen=True)
class HourlyQuota:
    limit: int
    remaining: int
    resets_at: int

    @classmethod
    def of(cls, headers: Mapping[str, str]) -> "HourlyQuota | None":
        """None from an Enterprise Server that sets no limit."""
        values = [headers.get(name, "") for name in _HEADERS]
        return cls(*map(int, values)) if all(map(str.isdecimal, values)) else None

    @property
    def seconds_to_reset(self) -> float:
        return max(1, self.resets_at - time.time())
