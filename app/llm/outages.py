"""Limits what an outage costs when calls break after the provider has begun to bill them.

A question may lose two calls, so a review that waits never pays for more than two reviews. Once a call is lost,
no model is sent a long prompt until it has finished a tiny one.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import BaseModel

from app.llm.catalog import Model
from app.llm.errors import ProviderError
from app.llm.question import Question
from app.privacy import Filtered

MOST_LOST_CALLS = 2
WORTH_A_PROBE = 300  # tokens: a shorter prompt costs little more than the probe would
PROBE_MAX_TOKENS = 64


class Losses(BaseModel):
    """What was paid for without an answer. A run that resumes by itself starts from those of the run before it."""

    calls: dict[str, list[str]] = {}  # by question: the model and cause of each lost call
    invalid: dict[str, str] = {}  # by question and model: why its repaired answer was refused too

    def add(self, key: str, model: Model, error: ProviderError) -> None:
        self.calls.setdefault(key, []).append(f"{model}: {error}")

    def exhausted(self, key: str) -> bool:
        return len(self.calls.get(key, ())) >= MOST_LOST_CALLS


class Probe(BaseModel):
    ready: bool


def probe_for(question: Question[Any]) -> Question[Probe]:
    """The smallest call that can stand in for the question. It is made, and billed, in the same role's name."""
    task = Filtered(f"Your role: {question.role}\n\nOnly say that you are ready.")
    system = Filtered("Answer at once.")
    return Question(
        question.role,
        question.tier,
        system,
        Filtered(""),
        task,
        Probe,
        max_tokens=PROBE_MAX_TOKENS,
        effort=question.effort,
    )


class Probes:
    """Which models have finished a probe since they last broke. Questions that wait together share one probe."""

    def __init__(self) -> None:
        self._working: set[Model] = set()
        self._failed: dict[Model, tuple[float, ProviderError]] = {}
        self._locks: defaultdict[Model, asyncio.Lock] = defaultdict(asyncio.Lock)

    def broke(self, model: Model) -> None:
        self._working.discard(model)

    async def require_working(self, model: Model, probe: Callable[[], Awaitable[None]]) -> None:
        """Raises the ProviderError of a probe that failed."""
        waiting_since = time.monotonic()
        async with self._locks[model]:
            if model in self._working:
                return
            if model in self._failed:
                failed_at, failure = self._failed[model]
                if failed_at > waiting_since:
                    raise failure
            try:
                await probe()
            except ProviderError as error:
                self._failed[model] = time.monotonic(), error
                raise
            self._working.add(model)
