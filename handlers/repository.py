"""A repository has another name, default branch or set of readers."""

from pydantic import AliasPath, Field

from handlers.payloads import RepoEvent
from handlers.requests import RepositoryChanged, Request

ACTIONS = {"privatized", "publicized", "renamed", "edited", "deleted"}


class _RepositoryEvent(RepoEvent):
    former_name: str = Field("", validation_alias=AliasPath("changes", "repository", "name", "from"))


def read(payload: object) -> list[Request]:
    event = _RepositoryEvent.model_validate(payload)
    repos = [event.repo]
    if event.former_name:  # a config may name it so
        repos.append(event.repo.model_copy(update={"name": f"{event.repo.owner}/{event.former_name}"}))
    return [RepositoryChanged(repo=repo) for repo in repos]
