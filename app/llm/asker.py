"""Gets a valid answer to a question: replay, retry, repair, fall back, and account for every call."""

import asyncio
import random
import time
from collections.abc import Coroutine
from dataclasses import asdict, dataclass, replace
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel

from app.llm import explain
from app.llm.budget import Budget
from app.llm.catalog import Model
from app.llm.errors import InvalidAnswer, Kind, NoAnswer, ProviderError
from app.llm.models import Models
from app.llm.prices import price
from app.llm.providers.exchange import Reply, Request
from app.llm.question import Question, T
from app.llm.saved import SavedAnswer, SavedAnswers, key_of
from app.llm.validation import validate

RETRIES = 2
LONGEST_WAIT_SECONDS = 30
KEPT_OF_A_BAD_ANSWER = 2_000

Outcome = Literal["ok", "cancelled"] | Kind
R = TypeVar("R")


class Call(BaseModel):
    """One attempt or replay. `input_tokens` includes the cached and the cache-write tokens."""

    role: str
    model: str
    input_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    usd: float = 0
    seconds: float = 0
    replayed: bool = False
    outcome: Outcome = "ok"
    answer: str = ""


@dataclass(frozen=True)
class Answered(Generic[T]):
    value: T
    model: Model


class Asker:
    """One for each run. Saved answers are replayed only under the `salt` that they were saved with."""

    def __init__(self, models: Models, budget: Budget, saved: SavedAnswers | None = None, salt: str = "") -> None:
        self.models = models
        self.calls: list[Call] = []
        self._budget = budget
        self._saved = saved
        self._salt = salt

    @property
    def cost_usd(self) -> float:
        return sum(call.usd for call in self.calls)

    async def ask(self, question: Question[T]) -> T:
        return (await self.answer(question)).value

    async def answer(self, question: Question[T]) -> Answered[T]:
        if replayed := await self._replay(question):
            return replayed
        failures: list[NoAnswer] = []
        for model in self._chain(question):
            try:
                return await self._with_repair(question, model)
            except InvalidAnswer as error:
                failures.append(explain.invalid(question, model, error))
            except ProviderError as error:
                failures.append(explain.failed(question, model, error))
        if not failures:
            raise explain.no_model(question, self.models.settings)
        # An outage ends by itself, so it is the failure that tells the caller to try later.
        raise next((failure for failure in failures if failure.kind == "outage"), failures[0])

    def _chain(self, question: Question[T]) -> list[Model]:
        if question.model:
            return [question.model] if self.models.settings.enables(question.model.provider) else []
        return self.models.chain(question.tier, question.vendor)

    async def _replay(self, question: Question[T]) -> Answered[T] | None:
        if self._saved is None or (stored := await self._saved.get(key_of(question, self._salt))) is None:
            return None
        saved = SavedAnswer.model_validate_json(stored)
        try:
            value = validate(question, saved.text)
        except InvalidAnswer:  # The check can depend on more than the prompt.
            return None
        self.calls.append(Call(role=question.role, model=str(saved.model), replayed=True, answer=saved.text))
        return Answered(value, saved.model)

    async def _with_repair(self, question: Question[T], model: Model) -> Answered[T]:
        request = Request.of(question, model)
        try:
            return await self._with_retries(question, request)
        except InvalidAnswer as error:
            note = (
                f"Your previous answer was not accepted: {error.reason}\n"
                "Answer again in full, with one JSON object that fits the schema and nothing else."
            )
            # Thinking counts toward the limit, so the same limit would cut the same answer off again.
            room = request.max_tokens * (2 if isinstance(error, _CutOff) else 1)
        return await self._with_retries(question, replace(request, task=f"{request.task}\n\n{note}", max_tokens=room))

    async def _with_retries(self, question: Question[T], request: Request) -> Answered[T]:
        for retry in range(RETRIES):
            try:
                return await self._attempt(question, request)
            except ProviderError as error:
                if error.kind != "outage" or error.retry_after > LONGEST_WAIT_SECONDS:
                    raise
                back_off = self.models.settings.model_retry_seconds * 2**retry * random.uniform(1, 1.5)
                await asyncio.sleep(max(back_off, error.retry_after))
        return await self._attempt(question, request)

    async def _attempt(self, question: Question[T], request: Request) -> Answered[T]:
        reply = Reply()
        reserved = price(request.model, request.worst_usage())
        outcome: Outcome = "cancelled"
        async with self.models.warmup.turn(request, reply):
            await self._budget.reserve(reserved)
            try:
                async with self.models.slot(request.model.provider):
                    if replayed := await self._replay(question):  # another run bought it while this one waited
                        return replayed
                    await self.models.send(request, reply)
            except ProviderError as error:
                outcome = error.kind
                raise
            finally:
                result = await _uninterrupted(self._conclude(question, request, reply, reserved, outcome))
        if isinstance(result, InvalidAnswer):
            raise result
        return Answered(result, request.model)

    async def _conclude(
        self, question: Question[T], request: Request, reply: Reply, reserved: float, unfinished: Outcome
    ) -> T | InvalidAnswer:
        """Records the call, saves a valid answer and settles the money, however the call ended."""
        usage = reply.billable(request)
        call = Call(role=question.role, model=str(request.model), usd=price(request.model, usage), **asdict(usage))
        call.outcome = "invalid" if reply.stop else unfinished
        call.answer = reply.text[:KEPT_OF_A_BAD_ANSWER]
        if reply.sent_at is not None:
            call.seconds = time.monotonic() - reply.sent_at
            self.calls.append(call)
        try:
            result = _read(question, reply)
            if not isinstance(result, InvalidAnswer):
                call.outcome, call.answer = "ok", reply.text
                await self._save(question, SavedAnswer(model=request.model, text=call.answer))
            return result
        finally:
            await self._budget.settle(reserved, call.usd)

    async def _save(self, question: Question[T], answer: SavedAnswer) -> None:
        if self._saved is not None:
            await self._saved.put(key_of(question, self._salt), answer.model_dump_json())


class _CutOff(InvalidAnswer):
    pass


def _read(question: Question[T], reply: Reply) -> T | InvalidAnswer:
    if reply.stop == "refused":
        return InvalidAnswer("the model declined to answer")
    if reply.stop != "done":
        return _CutOff("the reply was cut off before its end")
    try:
        return validate(question, reply.text)
    except InvalidAnswer as error:
        return error


async def _uninterrupted(work: Coroutine[Any, Any, R]) -> R:
    """Lets the work finish before a cancellation goes on."""
    task = asyncio.create_task(work)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        await asyncio.wait([task])
        raise
