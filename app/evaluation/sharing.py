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
    """It joins a call in flight and counts it as its own, so an arm's cost and time are what it would take alone."""

    def __init__(self, models: Models, budget: SpendingLimit, shared: SharedAnswers) -> None:
        super().__init__(models, budget)
        self.exchanges: list[Exchange] = []
        self._shared = shared

    async def answer(self, question: Question[T]) -> Answered[T]:
        key = key_of(question, salt=str(self.models.chain_for(question)))
        if key not in self._shared:
            buyer = Asker(self.models, self._budget)
            self._shared[key] = buyer, asyncio.create_task(buyer.answer(question))
        buyer, answering = self._shared[key]
        try:
            self.exchanges.append((question, await answering))
            return deepcopy(answering.result())
        finally:
            self.calls += buyer.calls
