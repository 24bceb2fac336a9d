"""The merge queue wants a check on its commit."""

from handlers.payloads import RepoEvent, Sha
from handlers.requests import MergeQueued, Request
from handlers.values import FrozenModel

ACTIONS = {"checks_requested"}


class _MergeGroup(FrozenModel):
    head_sha: Sha
    base_sha: Sha
    head_ref: str
    base_ref: str


class _MergeGroupEvent(RepoEvent):
    merge_group: _MergeGroup


def read(payload: object) -> list[Request]:
    event = _MergeGroupEvent.model_validate(payload)
    return [MergeQueued(repo=event.repo, **event.merge_group.model_dump())]
