"""What a review took, worked out from its questions and answers, so that every arm and endpoint is priced alike."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from app.llm import Answered, Question, count_tokens
from app.llm.prices import TokenUsage, price
from app.llm.providers.exchange import ProviderRequest

START_AT_ONCE = ("scoper", "architect", "rechecker", "agent")
COME_LAST = ("quoter", "judge")

Exchange = tuple[Question[Any], Answered[Any]]


class Expense(BaseModel):
    calls: int = 0
    calls_in_a_row: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0  # of the input
    output_tokens: int = 0
    simulated_usd: float = 0
    usd_by_role: dict[str, float] = {}


def expense_of(exchanges: Sequence[Exchange], *, has_code: bool) -> Expense:
    """Prices a review at list prices, with no thinking and with a prompt cache that starts empty."""
    roles = [question.role for question, _ in exchanges]
    expense = Expense(calls=len(exchanges), calls_in_a_row=_in_a_row(roles, has_code=has_code))
    cache: set[int] = set()
    for question, answered in exchanges:
        usage = _usage(ProviderRequest.of(question, answered.model), answered.value.model_dump_json(), cache)
        usd = price(answered.model, usage)
        expense.input_tokens += usage.input_tokens
        expense.cached_tokens += usage.cached_tokens
        expense.output_tokens += usage.output_tokens
        expense.simulated_usd += usd
        expense.usd_by_role[question.role] = expense.usd_by_role.get(question.role, 0) + usd
    return expense


def _usage(request: ProviderRequest, answer: str, cache: set[int]) -> TokenUsage:
    prefix = hash((request.model, request.answer, request.system))
    tokens = count_tokens(request.system) + count_tokens(str(request.schema))
    read = marked = 0
    for block in request.blocks({}, {"marked": True}):
        prefix = hash((prefix, block["text"]))
        tokens += count_tokens(block["text"])
        if "marked" in block:
            if prefix in cache:
                read = tokens
            marked = tokens
            cache.add(prefix)
    return TokenUsage(tokens, read, marked - read, count_tokens(answer))


def _in_a_row(roles: Sequence[str], *, has_code: bool) -> int:
    """Counts the longest chain of calls. Reviewers work side by side, and the judge waits for them all."""
    calls = Counter(roles)
    last = sum(calls.pop(role, 0) for role in COME_LAST)
    # The others wait for the scoper or, where there is code, for the architect's first turn.
    at_once = START_AT_ONCE if has_code else (*START_AT_ONCE, "qa")
    chains = [count if role in at_once else 1 + count for role, count in calls.items()]
    return max(chains, default=0) + last
