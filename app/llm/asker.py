"""Gets a valid answer to a question: replay, retry, repair, fall back, and account for every call."""

import asyncio
import time
from collections import deque
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any, Generic, Literal, TypeVar
from weakref import WeakKeyDictionary

from pydantic import BaseModel

from app.llm import context, explain
from app.llm.agent import ANSWERED_BY_AGENT, AgentModels
from app.llm.answers import AnswerCutOff, read_answer
from app.llm.budget import SpendingLimit
from app.llm.catalog import Model
from app.llm.errors import InvalidAnswer, Kind, NoAnswer, OverBudget, PromptCut, ProviderError, TimedOut
from app.llm.models import Models
from app.llm.outages import WORTH_A_PROBE, Losses, Probe, Probes, probe_for
from app.llm.providers.exchange import ProviderRequest, Reply
from app.llm.question import Question, T
from app.llm.saved import SavedAnswer, SavedAnswers, key_of
from app.llm.validation import validate
from app.llm.waiting import back_off, worth_repeating

THINKING_SHARE = 0.5  # A call gets room to think only if it then holds at most this much of the spare money.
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
    substitution: str = ""  # Why this model answered in place of another.
    left_out: list[str] = []  # The options that the model refuses.


def substitutions_in(calls: list[Call]) -> list[str]:
    """A sentence for each model that answered in place of one that is closed to the account, or for the agent."""
    return list(dict.fromkeys(call.substitution for call in calls if call.substitution))


@dataclass(frozen=True)
class Answered(Generic[T]):
    value: T
    model: Model


class Asker:
    """Asks the questions of one run. It replays only the answers that were saved under the same `salt`."""

    def __init__(
        self, models: Models, budget: SpendingLimit, saved: SavedAnswers | None = None, salt: str = ""
    ) -> None:
        self.models = models
        self.calls: list[Call] = []
        self.losses = Losses()
        self._probes = Probes()
        self._budget = budget
        self._saved = saved
        self._salt = salt
        self._keys: WeakKeyDictionary[Question[Any], str] = WeakKeyDictionary()

    @property
    def cost_usd(self) -> float:
        return sum(call.usd for call in self.calls)

    @property
    def substitutions(self) -> list[str]:
        return substitutions_in(self.calls)

    async def ask(self, question: Question[T]) -> T:
        return (await self.answer(question)).value

    async def answer(self, question: Question[T]) -> Answered[T]:
        if isinstance(self.models, AgentModels):
            return self._ask_agent(question, self.models)
        key = self._key_of(question)
        untried = deque(self.models.chain_for(question))
        failures: dict[Model, NoAnswer] = {}
        closed: dict[Model, ProviderError] = {}
        while untried:
            if replayed := await self._replay(question):
                return replayed
            if self.losses.exhausted(key):
                raise explain.kept_breaking(question, self.losses.calls[key])
            model = untried.popleft()
            try:
                return await self._ask_model(question, model, key, explain.substitution(closed, model))
            except InvalidAnswer as error:
                failures[model] = explain.invalid(question, model, error)
            except PromptCut as cut:
                failures[model] = explain.prompt_cut(question, model, cut)
            except ProviderError as error:
                failures[model] = explain.failed(question, model, error)
                if error.model_is_closed:
                    closed[model] = error
                    untried.extendleft(filter(None, [self.models.substitute(model)]))
                elif error.billed:
                    self.losses.add(key, model, error)
                    self._probes.broke(model)
                    untried.append(model)  # The one repeat is better spent on a fallback, if one works.
                    await back_off(self.models.settings.model_retry_seconds, 0, error.retry_after)
        if not failures:
            raise explain.no_model(question, self.models)
        # An outage ends by itself, so it is the failure that tells the caller to try later.
        outages = [failure for failure in failures.values() if failure.kind == "outage"]
        of_open_models = [failure for model, failure in failures.items() if model not in closed]
        raise next(iter(outages or of_open_models or failures.values()))

    def _ask_agent(self, question: Question[T], models: AgentModels) -> Answered[T]:
        """Nothing is bought, so nothing is reserved, and the answer is not saved among those that were."""
        value, text = models.agent.answer(question)
        model = question.model or models.chain(question.tier)[0]
        self.calls.append(Call(role=question.role, model=str(model), answer=text, substitution=ANSWERED_BY_AGENT))
        return Answered(value, model)

    async def _ask_model(self, question: Question[T], model: Model, key: str, substitution: str) -> Answered[T]:
        """Asks one model, unless earlier losses show that the money would be wasted."""
        asked = f"{key} {model}"
        if asked in self.losses.invalid:
            raise InvalidAnswer(self.losses.invalid[asked])
        request = replace(self.models.request(question, model), substitution=substitution)
        if self.losses.calls and request.input_tokens() > WORTH_A_PROBE:
            await self._probes.require_working(model, lambda: self._probe(question, model))
        try:
            return await self._with_repair(question, request)
        except InvalidAnswer as error:
            self.losses.invalid[asked] = error.reason
            raise

    async def _probe(self, question: Question[T], model: Model) -> None:
        probe = probe_for(question)
        try:
            with suppress(InvalidAnswer):  # Any reply that reaches its end shows that the model is back.
                await self._attempt(probe, self.models.request(probe, model))
        except ProviderError as error:
            error.billed = False  # A probe is not one of the question's own calls.
            raise

    def _key_of(self, question: Question[T]) -> str:
        """Hashes the whole prompt only once, though each call needs its key four times."""
        key = self._keys.get(question)
        if key is None:
            key = self._keys[question] = key_of(question, self._salt)
        return key

    async def _replay(self, question: Question[T]) -> Answered[T] | None:
        if self._saved is None or (stored := await self._saved.get(self._key_of(question))) is None:
            return None
        saved = SavedAnswer.model_validate_json(stored)
        if not self.models.may_answer(question, saved.model):
            return None
        if not saved.prompt_checked and context.needs_recount(self.models.request(question, saved.model)):
            return None
        try:
            value = validate(question, saved.text)
        except InvalidAnswer:  # The check can depend on more than the prompt.
            return None
        call = Call(role=question.role, model=str(saved.model), replayed=True, answer=saved.text)
        call.substitution = saved.substitution
        self.calls.append(call)
        return Answered(value, saved.model)

    async def _with_repair(self, question: Question[T], request: ProviderRequest) -> Answered[T]:
        try:
            return await self._with_retries(question, request)
        except InvalidAnswer as error:
            note = (
                f"Your previous answer was not accepted: {error.reason}\n"
                "Answer again in full, with one JSON object that fits the schema and nothing else."
            )
            # Thinking counts toward the limit, so the same limit would cut the same answer off again.
            room = request.max_tokens * (2 if isinstance(error, AnswerCutOff) else 1)
        repair = replace(request, task=f"{request.task}\n\n{note}", max_tokens=room)
        try:
            return await self._with_retries(question, repair)
        except ProviderError as error:
            error.billed = error.kind == "outage" and self._costs_money(request)  # The first answer is bought again.
            raise

    async def _with_retries(self, question: Question[T], request: ProviderRequest) -> Answered[T]:
        """Repeats a call for as long as its failures are free."""
        retries_made = 0
        while True:
            try:
                return await self._attempt(question, request)
            except ProviderError as error:
                if not worth_repeating(error, retries_made):
                    raise
                await back_off(self.models.settings.model_retry_seconds, retries_made, error.retry_after)
                retries_made += 1

    async def _reserve(self, request: ProviderRequest) -> tuple[ProviderRequest, float]:
        """Holds the call's worst case. Room to think is given up before it would make a budget refuse the call."""
        worst = self._worst_case(request)
        if request.thinking_tokens and worst <= THINKING_SHARE * self._budget.spare_usd:
            with suppress(OverBudget):
                await self._budget.reserve(worst)
                return request, worst
        plain = replace(request, thinking_tokens=0)
        worst = self._worst_case(plain)
        await self._budget.reserve(worst)
        return plain, worst

    def _worst_case(self, request: ProviderRequest) -> float:
        return self.models.price(request.model, request.worst_usage())

    def _costs_money(self, request: ProviderRequest) -> bool:
        return self._worst_case(request) > 0

    async def _attempt(self, question: Question[T], request: ProviderRequest) -> Answered[T]:
        reply = Reply()
        outcome: Outcome = "cancelled"
        async with self.models.warmup.turn(request, reply):
            request, reserved = await self._reserve(request)
            try:
                async with self.models.slot(request.model.provider):
                    if replayed := await self._replay(question):  # another run bought it while this one waited
                        return replayed
                    await self.models.send(request, reply)
                    await context.require_whole_prompt(self.models, request, reply.usage)
                    outcome = "ok"
            except PromptCut:
                outcome = "limit"
                raise
            except ProviderError as error:
                outcome = error.kind
                at_work = reply.started or isinstance(error, TimedOut)
                error.billed = error.kind == "outage" and at_work and self._costs_money(request)
                raise
            finally:
                result = await _uninterrupted(self._conclude(question, request, reply, reserved, outcome))
        if isinstance(result, InvalidAnswer):
            raise result
        return Answered(result, request.model)

    async def _conclude(
        self, question: Question[T], request: ProviderRequest, reply: Reply, reserved: float, outcome: Outcome
    ) -> T | InvalidAnswer:
        """Records the call, saves a valid answer and settles the money, however the call ended."""
        usage = reply.billable(request)
        call = Call(role=question.role, model=str(request.model), **asdict(usage))
        call.usd = self.models.price(request.model, usage)
        call.outcome = outcome
        call.left_out = sorted(self.models.refused_options(request.model, request.answer))
        if reply.sent_at is not None:
            call.seconds = time.monotonic() - reply.sent_at
            self.calls.append(call)
        try:
            if outcome != "ok" and (context.needs_recount(request) or context.far_too_few(request, reply.usage)):
                return InvalidAnswer("the model may not have read the whole prompt")
            result = read_answer(question, request, reply)
            if isinstance(result, InvalidAnswer):
                call.outcome = "invalid" if reply.stop else outcome
                call.answer = reply.text[:KEPT_OF_A_BAD_ANSWER]
            else:
                call.outcome = "ok"
                call.answer = reply.text
                call.substitution = request.substitution
                await self._save(question, request, call.answer)
            return result
        finally:
            await self._budget.settle(reserved, call.usd)

    async def _save(self, question: Question[T], request: ProviderRequest, text: str) -> None:
        if self._saved is not None and question.answer is not Probe:
            answer = SavedAnswer(model=request.model, text=text, prompt_checked=True, substitution=request.substitution)
            await self._saved.put(self._key_of(question), answer.model_dump_json())


async def _uninterrupted(work: Coroutine[Any, Any, R]) -> R:
    """Lets the work finish before a cancellation goes on."""
    task = asyncio.create_task(work)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        await asyncio.wait([task])
        raise
