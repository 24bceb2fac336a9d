"""Reads a reply: the answer in it, or why there is none, in words that the model and the user are both given."""

from app.llm.errors import InvalidAnswer
from app.llm.providers.exchange import ProviderRequest, Reply
from app.llm.question import Question, T
from app.llm.validation import validate

NEARLY_ALL = 0.9


class AnswerCutOff(InvalidAnswer):
    """A reply that needs more room."""


class ContextFilled(AnswerCutOff):
    """A reply that used up a local server's context."""


def read_answer(question: Question[T], request: ProviderRequest, reply: Reply) -> T | InvalidAnswer:
    if reply.stop == "refused":
        return InvalidAnswer(f"the model declined to answer [{reply.reference}]")
    if reply.stop == "recited":
        return InvalidAnswer(f"the reply was stopped for quoting published text at length [{reply.reference}]")
    if reply.stop == "garbled":
        return InvalidAnswer(f"the provider could not complete the reply [{reply.reference}]")
    if reply.stop != "done":
        return _cut_off(request, reply)
    try:
        return validate(question, reply.text)
    except InvalidAnswer as error:
        return error


def _cut_off(request: ProviderRequest, reply: Reply) -> AnswerCutOff:
    """A server whose context fills up stops as if the reply had reached its limit, but well short of it."""
    usage = reply.usage
    if request.model.provider == "local" and 0 < usage.output_tokens < NEARLY_ALL * request.max_tokens:
        length = usage.input_tokens + usage.output_tokens
        return ContextFilled(f"the reply was cut off when it filled the server's context of about {length:,} tokens")
    return AnswerCutOff("the reply was cut off before its end")
