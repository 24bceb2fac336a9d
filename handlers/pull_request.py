"""A change to a pull request that can move its check. It counts whoever sent it."""

from pydantic import AwareDatetime, Field

from handlers.payloads import Numbered, RepoEvent, Sha, UserPayload
from handlers.references import in_description
from handlers.requests import Described, PullChanged, Push, Request
from handlers.values import FrozenModel

ACTIONS = {
    "opened",
    "synchronize",
    "reopened",
    "ready_for_review",
    "converted_to_draft",
    "closed",
    "labeled",
    "unlabeled",
    "unlocked",
    "stacked",
    "edited",
}


class _PullChanges(FrozenModel):
    base: FrozenModel | None = None
    title: dict[str, str | None] = Field(default_factory=dict)
    body: dict[str, str | None] = Field(default_factory=dict)


class _ChangedPull(Numbered):
    updated_at: AwareDatetime | None = None
    title: str = ""
    body: str | None = None


class _PullRequestEvent(RepoEvent):
    pull_request: _ChangedPull
    changes: _PullChanges | None = None
    sender: UserPayload | None = None
    before: Sha | None = None
    after: Sha | None = None

    @property
    def push(self) -> Push | None:
        if self.sender and self.before and self.after:
            return Push(who=self.sender.login, before=self.before, after=self.after)
        return None


def read(payload: object) -> list[Request]:
    event = _PullRequestEvent.model_validate(payload)
    if event.action == "edited" and (event.changes is None or event.changes.base is None):
        return _described(event)
    pull = event.pull_request
    return [PullChanged(repo=event.repo, number=pull.number, action=event.action, push=event.push, at=pull.updated_at)]


def _described(event: _PullRequestEvent) -> list[Request]:
    """Most edits name no new plan, and ask for nothing."""
    pull = event.pull_request
    changes = event.changes or _PullChanges()
    old_title = changes.title.get("from", pull.title)
    old_body = changes.body.get("from", pull.body)
    before = in_description(old_title or "", old_body or "", event.repo.name)
    added = in_description(pull.title, pull.body or "", event.repo.name).without(before)
    return [Described(repo=event.repo, number=pull.number, references=added)] if added else []
