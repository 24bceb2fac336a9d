"""A repository has another name, default branch or set of readers."""

from handlers.payloads import RepoEvent
from handlers.requests import RepositoryChanged, Request

ACTIONS = {"privatized", "publicized", "renamed", "edited", "deleted"}


def read(payload: object) -> list[Request]:
    return [RepositoryChanged(repo=RepoEvent.model_validate(payload).repo)]
