"""One call to a model, in terms that every provider shares."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol

from pydantic import BaseModel

from app.llm.catalog import Model
from app.llm.errors import Option
from app.llm.images import MOST_TOKENS, Image
from app.llm.prices import TokenUsage, count_tokens
from app.llm.providers.faults import identifier
from app.llm.question import Effort, Question
from app.llm.schema import Schema, portable_schema

Stop = Literal["done", "cut_off", "context_full", "refused", "recited", "garbled"]

TOKENIZER_MARGIN = 1.5  # Code and tables take more tokens than the estimate for prose.
SHORT_ANSWER_TOKENS = 8_192  # The most that many models behind gateways may be asked for.
IMAGES_LEFT_OUT = "The images could not be sent to you. Do not guess at what they show."


@dataclass(frozen=True)
class ProviderRequest:
    """One question, ready for a provider's client to send."""

    model: Model
    system: str
    prefix: str
    task: str
    answer: type[BaseModel]
    max_tokens: int
    effort: Effort
    cache: bool
    evidence: tuple[str, ...] = ()
    cached_evidence: int = 0
    images: tuple[Image, ...] = ()
    thinking_tokens: int = 0
    without: frozenset[Option] = frozenset()
    substitution: str = ""  # Why this model is asked in place of another. It is kept with the answer, and not sent.

    @classmethod
    def of(cls, question: Question[Any], model: Model) -> "ProviderRequest":
        return cls(
            model=model,
            system=question.system,
            prefix=question.prefix,
            task=question.task,
            answer=question.answer,
            max_tokens=question.max_tokens,
            effort=question.effort,
            cache=question.cache,
            evidence=question.evidence,
            cached_evidence=question.cached_evidence,
            images=question.images,
            thinking_tokens=question.thinking_tokens,
        )

    def without_images(self) -> "ProviderRequest":
        if not self.images:
            return self
        return replace(self, images=(), task=f"{self.task}\n\n{IMAGES_LEFT_OUT}")

    @property
    def schema(self) -> Schema:
        return portable_schema(self.answer)

    def uses(self, option: Option) -> bool:
        return option not in self.without

    @property
    def system_with_schema(self) -> str:
        return f"{self.system}\n\nAnswer with JSON that fits this schema:\n{json.dumps(self.schema)}"

    @property
    def instructions(self) -> str:
        """The system prompt. Where structured output is denied, it holds the schema."""
        return self.system if self.uses("schema") else self.system_with_schema

    @property
    def output_limit(self) -> int:
        """Providers have one limit for the thinking and the answer together."""
        limit = self.max_tokens + (self.thinking_tokens if self.uses("thinking_room") else 0)
        return limit if self.uses("long_answer") else min(limit, SHORT_ANSWER_TOKENS)

    def blocks(self, plain: dict[str, Any], breakpoint: dict[str, Any] | None = None) -> list[Any]:
        """The user's text. `plain` goes on each block, and `breakpoint` on the last of a stretch to be cached."""
        blocks = [{**plain, "text": text} for text in (self.prefix, *self.evidence, self.task)]
        # Providers take four marks. The last turn's mark is repeated so that its entry is read.
        marked = [0] if self.cache else []
        marked += range(1, self.cached_evidence + 1)[-2:]
        for index in marked if self.uses("cache") else ():
            blocks[index].update(breakpoint or {})
        return [block for block in blocks if block["text"].strip()]  # Providers reject a blank block.

    def input_tokens(self) -> int:
        return sum(map(count_tokens, (self.system, self.prefix, *self.evidence, self.task, str(self.schema))))

    def worst_usage(self) -> TokenUsage:
        tokens = int(self.input_tokens() * TOKENIZER_MARGIN) + MOST_TOKENS * len(self.images)
        written = tokens if self.cache or self.cached_evidence else 0
        return TokenUsage(tokens, cache_write_tokens=written, output_tokens=self.output_limit)


@dataclass
class Reply:
    """A model's reply, filled in as the stream arrives. `stop` stays None unless it reaches its end."""

    parts: list[str] = field(default_factory=list)
    usage: TokenUsage = field(default_factory=TokenUsage)
    stop: Stop | None = None
    stop_code: str = ""  # The provider's own word for it.
    request_id: str = ""
    sent_at: float | None = None
    started: bool = False
    on_start: Callable[[], None] | None = None

    @property
    def text(self) -> str:
        return "".join(self.parts)

    def start(self) -> None:
        """Notes that the model has read the prompt and begun to answer."""
        self.started = True
        if self.on_start:
            self.on_start()

    def finish(self, stop: Stop, code: object) -> None:
        self.stop = stop
        self.stop_code = identifier(code)

    @property
    def reference(self) -> str:
        """What to quote to the provider's support."""
        return ", ".join(filter(None, [self.stop_code, self.request_id and f"request {self.request_id}"]))

    def billable(self, request: ProviderRequest) -> TokenUsage:
        """The reported usage, with estimates for what a broken stream never reported."""
        if not self.started or (self.stop and self.usage.input_tokens):
            return self.usage
        return replace(
            self.usage,
            input_tokens=self.usage.input_tokens or request.input_tokens(),
            output_tokens=max(self.usage.output_tokens, count_tokens(self.text)),
        )


class ProviderClient(Protocol):
    async def stream(self, request: ProviderRequest, reply: Reply) -> None:
        """Makes one attempt. Raises ProviderError."""

    async def aclose(self) -> None: ...
