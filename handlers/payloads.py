"""The parts of GitHub's payloads that several events share. Only the fields in use are declared."""

from typing import Annotated, TypeVar

from pydantic import Field

from handlers.requests import Repo, Sender
from handlers.ticks import MARKER
from handlers.values import FrozenModel

T = TypeVar("T")
Items = Annotated[list[T], Field(fail_fast=True)]  # or a long wrong list costs an error for each item
Id = Annotated[int, Field(strict=True, gt=0, lt=2**63)]
Sha = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]


class UserPayload(FrozenModel):
    login: str
    type: str = "User"

    def as_sender(self) -> Sender:
        return Sender(login=self.login, bot=self.type == "Bot")


class Identified(FrozenModel):
    id: Id


class Numbered(FrozenModel):
    number: Id


class CommentPayload(Identified):
    """A comment or a review."""

    body: str | None = None
    user: UserPayload | None = None

    def is_marked(self, old_body: str | None = None) -> bool:
        """Whether it looks like ours. Anyone can copy the marker, so the worker checks the id too."""
        by_bot = self.user is not None and self.user.type == "Bot"
        return by_bot and any(body and body.startswith(MARKER) for body in (self.body, old_body))


class NamedRepository(Identified):
    full_name: Annotated[str, Field(pattern=r"^[\w-][\w.-]*/[\w.-]+$")]


class RepositoryPayload(NamedRepository):
    default_branch: str


class RepoEvent(FrozenModel):
    action: str
    repository: RepositoryPayload
    installation: Identified

    @property
    def repo(self) -> Repo:
        return Repo(
            id=self.repository.id,
            name=self.repository.full_name,
            installation=self.installation.id,
            default_branch=self.repository.default_branch,
        )
