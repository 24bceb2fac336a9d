"""The event that started the job."""

import os
from pathlib import Path

from pydantic import AliasPath, BaseModel, Field

from app.github.shapes import Pull
from app.local.terminal import BadInput
from app.pulls.merge_queue import QUEUE_BRANCH
from handlers.requests import Push

# These run the workflows of the pull request's own commit, and share one cache with all of them.
RUN_FROM_THE_PULL = ("pull_request", "pull_request_review", "pull_request_review_comment")


class MergeGroup(BaseModel):
    head_sha: str
    base_sha: str
    head_ref: str
    base_ref: str

    @property
    def number(self) -> int:
        match = QUEUE_BRANCH.search(self.head_ref)
        if match is None:
            raise BadInput(f"The merge queue's branch {self.head_ref} names no pull request.")
        return int(match[1])


class Event(BaseModel):
    repository: str = Field("", validation_alias=AliasPath("repository", "full_name"))
    repository_id: int = Field(0, validation_alias=AliasPath("repository", "id"))
    number: int = Field(0, validation_alias=AliasPath("pull_request", "number"))
    head: str = Field("", validation_alias=AliasPath("pull_request", "head", "sha"))
    before: str = ""  # the head before a push
    sender: str = Field("", validation_alias=AliasPath("sender", "login"))
    merge_group: MergeGroup | None = None

    @classmethod
    def of_this_job(cls) -> "Event":
        path = os.environ.get("GITHUB_EVENT_PATH")
        return cls.model_validate_json(Path(path).read_bytes() if path else "{}")

    def is_about(self, pull: Pull) -> bool:
        return (self.repository_id, self.number) == (pull.base_repo, pull.number)

    def push_to(self, pull: Pull) -> Push | None:
        """The push that started the job, if someone other than the author made it."""
        if self.is_about(pull) and self.before and self.sender != pull.author:
            return Push(who=self.sender, before=self.before, after=self.head)
        return None


def is_run_by_a_fork(pull: Pull) -> bool:
    """Whether the job has no secrets, and a cache to which the fork's author can write."""
    return pull.from_fork and os.environ.get("GITHUB_EVENT_NAME") in RUN_FROM_THE_PULL
