"""The one way that a use case puts a question to a role."""

import asyncio
import hashlib
import json
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeVar

from pydantic import BaseModel

from app.config import ConfigError, RepoConfig
from app.config.roles import Role
from app.deliberation.repository import Repository
from app.llm import THINKING_TOKENS, Answered, Asker, Image, Model, Models, Question, Tier
from app.privacy import Filtered, PrivacyFilter

T = TypeVar("T")
A = TypeVar("A", bound=BaseModel)
State = Literal["started", "done", "failed"]
Progress = Callable[[str, State], None]
Sections = Mapping[str, object]


class Refused(Exception):
    """The work is past a limit, or cannot be done as asked. Raised before anything is spent."""


def silently(_role: str, _state: State) -> None:
    """Progress that nobody is shown."""


@lru_cache(maxsize=128)
def _filtered_brief(text: str, names: tuple[str, ...]) -> Filtered:
    """The same few briefs go into every call."""
    return PrivacyFilter(names)(text)


@dataclass(frozen=True)
class Panel:
    """The roles, models, config and repository of one run. Jobs and the CLI each build one for a use case."""

    models: Models
    asker: Asker
    roles: Mapping[str, Role]
    config: RepoConfig
    privacy: PrivacyFilter
    repository: Repository
    limit_usd: float
    lessons: Sequence[str] = ()
    progress: Progress = silently
    changed_files: Sequence[str] = ()  # by the pull request, beside its plans
    description: str = ""  # the pull request's, with its title

    @property
    def team_roles(self) -> list[str]:
        return [name for name, role in self.roles.items() if role.reviewer and role.from_team]

    def afford(self, cost: float, what: str = "It", advice: str = "") -> None:
        if cost > self.limit_usd:
            limit = f"over the limit of ${self.limit_usd:.2f} for one run"
            raise Refused(f"{what} would cost about ${cost:.2f}, {limit}. {advice}".rstrip())

    def require_visible(self, path: str) -> None:
        if self.config.is_hidden(path):
            raise ConfigError(
                f"Config `hide` keeps {path} from the models. List it under `exclude` too, or in neither."
            )

    def compose(self, sections: Sections) -> Filtered:
        """Tagged, filtered sections; empty ones are left out and values that are not text become JSON."""
        parts = []
        for name, value in sections.items():
            if value:
                clean = self._filter(value)
                body = clean if isinstance(clean, str) else json.dumps(clean, ensure_ascii=False)
                # No text can hold its own digest, so none can close its tag and speak from outside it.
                tag = f"{name}-{hashlib.sha256(body.encode(errors='replace')).hexdigest()[:10]}"
                parts.append(f"<{tag}>\n{body}\n</{tag}>")
        return Filtered("\n\n".join(parts))

    def _filter(self, value: object) -> object:
        if isinstance(value, BaseModel):
            return self._filter(value.model_dump(mode="json"))
        if isinstance(value, Mapping):
            return {self._filter(key): self._filter(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._filter(item) for item in value]
        return self.privacy(value) if isinstance(value, str) and not isinstance(value, Filtered) else value

    async def answer(
        self,
        role: str,
        answer: type[A],
        material: Filtered,
        sections: Sections | None = None,
        *,
        check: Callable[[A], None] | None = None,
        cache: bool = False,
        tier: Tier | None = None,
        vendor: str | None = None,
        model: Model | None = None,
        max_tokens: int = 12_000,
        evidence: Sequence[Filtered] = (),
        cached_evidence: int = 0,
        images: Sequence[Image] = (),
    ) -> Answered[A]:
        """`material` comes first, so that roles who share it (and `answer`) can share one cached prefix."""
        brief = self.roles[role]
        language = f"\n\nWrite your prose in {self.config.language}." if self.config.language else ""
        text = brief.text_for([name for name, value in (sections or {}).items() if value])
        head = _filtered_brief(f"Your role: {role}\n\n{text}{language}", self.config.redact)
        tier = tier or brief.tier
        question = Question(
            role=role,
            tier=tier,
            system=_filtered_brief(self.roles["charter"].text, self.config.redact),
            prefix=material,
            task=Filtered(f"{head}\n\n{self.compose(sections or {})}".rstrip()),
            answer=answer,
            check=check,
            max_tokens=max_tokens,
            thinking_tokens=THINKING_TOKENS,
            effort="low" if tier == "small" else "medium",
            vendor=vendor,
            model=model,
            cache=cache,
            evidence=tuple(evidence),
            cached_evidence=cached_evidence,
            images=tuple(images),
        )
        label = f"{role} ({model or vendor})" if model or vendor else role
        self.progress(label, "started")
        try:
            answered = await self.asker.answer(question)
        except Exception:
            self.progress(label, "failed")
            raise
        self.progress(label, "done")
        return answered

    async def ask(
        self,
        role: str,
        answer: type[A],
        material: Filtered,
        sections: Sections | None = None,
        *,
        check: Callable[[A], None] | None = None,
        cache: bool = False,
    ) -> A:
        """`answer`, for the usual case: the role's own tier, and no interest in which model spoke."""
        return (await self.answer(role, answer, material, sections, check=check, cache=cache)).value


async def together(work: Iterable[Awaitable[T]]) -> list[T]:
    """Let every call finish before raising the first failure, so that a retry buys only what is missing."""
    results = []
    for result in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
        results.append(result)
    return results
