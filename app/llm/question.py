"""What is asked of a model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from pydantic import BaseModel

from app.llm.catalog import Model, Tier, provider_named
from app.privacy import Filtered

Effort = Literal["low", "medium", "high"]
T = TypeVar("T", bound=BaseModel)


@dataclass(frozen=True)
class Question(Generic[T]):
    """The prompt is `system`, `prefix`, `task`. Set `cache` when other questions share the first two."""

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

    def __post_init__(self) -> None:
        for part in ("system", "prefix", "task"):
            if not isinstance(getattr(self, part), Filtered):
                raise TypeError(f"the {part} of a question must pass the privacy filter first")

    @property
    def provider(self) -> str | None:
        """The provider that the question is pinned to, if any."""
        if self.model:
            return self.model.provider
        return provider_named(self.vendor) if self.vendor else None
