"""Arms that put the same question to the same models get the same answer, bought once."""

import asyncio
from copy import deepcopy
from typing import Any

from app.evaluation.expense import Exchange
from app.llm import Answered, Asker, Models, Question, SpendingLimit
from app.llm.question import T
from app.llm.saved import key_of

SharedAnswers = dict[str, tuple[Asker, asyncio.Task[Answered[Any]]]]


class SharingAsker(Asker):
    """Shares answers between arms. Each counts a shared call in full, so its cost and time are its own."""

    def __init__(self, models: Models, budget: SpendingLimit, shared: SharedAnswers) -> None:
        super().__init__(models, budget)
        self.exchanges: list[Exchange] = []
        self._shared = shared

    async def answer(self, question: Question[T]) -> Answered[T]:
        key = key_of(question, salt=str(self.models.chain_for(question)))
        if key not in self._shared:
            first_asker = Asker(self.models, self._budget)
            self._shared[key] = first_asker, asyncio.create_task(first_asker.answer(question))
        first_asker, answering = self._shared[key]
        try:
            answered = await answering
            self.exchanges.append((question, answered))
            return deepcopy(answered)
        finally:
            self.calls += first_asker.calls
