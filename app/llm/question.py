"""What is asked of a model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from pydantic import BaseModel

from app.llm.catalog import Model, Tier, provider_named
from app.llm.images import Image
from app.privacy import Filtered

Effort = Literal["low", "medium", "high"]
THINKING_TOKENS = 20_000  # With an answer's own room, this passes the 25,000 that OpenAI advises.
T = TypeVar("T", bound=BaseModel)


@dataclass(frozen=True)
class Question(Generic[T]):
    """What a role is asked. The prompt is `system`, `images`, `prefix`, `evidence` and `task`, in that order.

    Set `cache` when other questions share the first three. `cached_evidence` is how many of the `evidence` blocks
    an earlier question held or a later one will. A model that takes no images is told that they were left out:
    `Models.takes_images` says which do.
    """

    role: str
    tier: Tier
    system: Filtered
    prefix: Filtered
    task: Filtered
    answer: type[T]
    check: Callable[[T], None] | None = None
    max_tokens: int = 8000
    effort: Effort = "medium"
    vendor: str | None = None
    model: Model | None = None
    cache: bool = False
    evidence: tuple[Filtered, ...] = ()
    cached_evidence: int = 0
    images: tuple[Image, ...] = ()
    thinking_tokens: int = 0  # Room beyond `max_tokens`, which is given only while money is plentiful.

    def __post_init__(self) -> None:
        parts = [("system", self.system), ("prefix", self.prefix), ("task", self.task)]
        for name, text in [*parts, *(("evidence", block) for block in self.evidence)]:
            if not isinstance(text, Filtered):
                raise TypeError(f"the {name} of a question must pass the privacy filter first")
        if not 0 <= self.cached_evidence <= len(self.evidence):
            raise ValueError("cached_evidence must count blocks that the question has")

    @property
    def provider(self) -> str | None:
        """The provider that the question is pinned to, if any."""
        if self.model:
            return self.model.provider
        return provider_named(self.vendor) if self.vendor else None
