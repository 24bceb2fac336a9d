"""What a delivery asks the service to do. Requests are queued as JSON."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from handlers.commands import Command
from handlers.references import WrittenReferences
from handlers.values import FrozenModel

Place = Literal["conversation", "thread", "review"]


class Repo(FrozenModel):
    id: int
    name: str  # owner/repo
    installation: int
    default_branch: str

    @property
    def owner(self) -> str:
        return self.name.partition("/")[0]


class Sender(FrozenModel):
    login: str
    bot: bool = False


class Comment(FrozenModel):
    id: int
    place: Place
    thread: int | None = None  # the id of the review comment that began the thread
    at: datetime


class Push(FrozenModel):
    who: str
    before: str
    after: str


class OnPull(FrozenModel):
    repo: Repo
    number: int
    on_issue: bool = False  # the number is an issue's


class PullChanged(OnPull):
    type: Literal["pull_changed"] = "pull_changed"
    action: str
    push: Push | None = None
    at: datetime | None = None  # when the pull request was last updated, by the event's account


class Described(OnPull):
    """An edit to the title or description, which now names something that may be a plan."""

    type: Literal["described"] = "described"
    references: WrittenReferences


class Commanded(OnPull):
    type: Literal["commanded"] = "commanded"
    sender: Sender
    comment: Comment
    command: Command
    mention: str | None = None  # whom it addressed, in lower case, without "@" or "[bot]"


class Replied(OnPull):
    type: Literal["replied"] = "replied"
    sender: Sender
    comment: Comment
    text: str
    decision: str | None = None
    letters: tuple[str, ...] = ()
    mentions: tuple[str, ...] = ()  # in lower case, without "@" or "[bot]"


class Edited(OnPull):
    type: Literal["edited"] = "edited"
    sender: Sender
    comment: Comment
    ticked: tuple[str, ...] = ()
    unticked: tuple[str, ...] = ()
    tampered: bool = False
    text_before: str = ""  # of a comment that was tampered with


class Deleted(OnPull):
    type: Literal["deleted"] = "deleted"
    sender: Sender
    comment: Comment


class ThreadResolved(OnPull):
    type: Literal["thread_resolved"] = "thread_resolved"
    sender: Sender
    thread: int


class Rerun(FrozenModel):
    type: Literal["rerun"] = "rerun"
    repo: Repo
    sender: Sender
    head_sha: str
    number: int | None = None
    check: str | None = None  # None for a whole suite
    action: str | None = None  # the identifier of the button that was pressed


class CiReported(FrozenModel):
    """A check run has ended, or a commit status was set."""

    type: Literal["ci_reported"] = "ci_reported"
    repo: Repo
    head_sha: str
    app: int | None = None  # the one that owns the check run


class MergeQueued(FrozenModel):
    type: Literal["merge_queued"] = "merge_queued"
    repo: Repo
    head_sha: str
    base_sha: str
    head_ref: str
    base_ref: str


class RepositoryChanged(FrozenModel):
    type: Literal["repository_changed"] = "repository_changed"
    repo: Repo


class Installed(FrozenModel):
    type: Literal["installed"] = "installed"
    installation: int
    owner: str
    repositories: tuple[int, ...] = ()
    fresh: bool  # the App is new to these repositories


class Uninstalled(FrozenModel):
    type: Literal["uninstalled"] = "uninstalled"
    installation: int


Request = Annotated[
    PullChanged
    | Described
    | Commanded
    | Replied
    | Edited
    | Deleted
    | ThreadResolved
    | Rerun
    | CiReported
    | MergeQueued
    | RepositoryChanged
    | Installed
    | Uninstalled,
    Field(discriminator="type"),
]
