"""What the stand-in holds: the site, its installations, their repositories, issues and pull requests.

These refer to one another, so they share a module. Payloads are made from them. Their subclasses add the actions,
which send those payloads.
"""

from __future__ import annotations

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from datetime import datetime
from itertools import count
from typing import Any

from app.sandbox.github.diffs import FileDiff, diff_trees
from app.sandbox.github.faults import ApiError, Quota
from app.sandbox.github.git import Changes, Files, GitCommit, Objects
from app.sandbox.github.records import Json, SandboxCheckRun, SandboxComment, SandboxReview, SandboxTeam
from app.sandbox.github.webhooks import WebhookSender


class SiteState(WebhookSender, ABC):
    app_id = 4242
    slug = "plan-panel"
    bot = "plan-panel[bot]"
    owner = "acme"
    installations: Mapping[int, InstallationState]
    repos: Mapping[int, RepoState]

    def __init__(self) -> None:
        super().__init__()
        self.url = ""
        self.web_url = ""  # the base of every html_url
        self.permissions = dict.fromkeys(("checks", "issues", "pull_requests", "statuses"), "write") | dict.fromkeys(
            ("contents", "metadata", "merge_queues"), "read"
        )
        self.enterprise = False  # whether `owner` is an enterprise
        self.homepage = "https://plan-panel.example"  # where a check that has no link of its own leads
        self.api_versions = ["2022-11-28", "2026-03-10"]  # an earlier one is retired, and a later one unknown
        self.teams: dict[str, SandboxTeam] = {}  # by `org/slug`
        self._ids = count(3_000_000_000)  # Real ids no longer fit in 32 bits.

    @property
    def now(self) -> datetime:
        return self.clock.now

    def next_id(self) -> int:
        return next(self._ids)

    @abstractmethod
    def remove_installation(self, installation_id: int) -> None: ...


class InstallationState:
    def __init__(self, github: SiteState, owner: str) -> None:
        self.github = github
        self.owner = owner
        self.id = github.next_id()
        self.permissions = dict(github.permissions)
        self.created_at = self.updated_at = github.now
        self.suspended_at: datetime | None = None
        self.primary = Quota(window=3600)  # counts every request
        self.secondary = Quota(window=60)  # counts writes
        self.graphql = Quota(window=3600)
        self.posting = Quota(window=60)  # counts new comments and reviews, and refuses them with a 422
        self.selection = "selected"  # or "all"

    @property
    def repos(self) -> list[RepoState]:
        return [repo for repo in self.github.repos.values() if repo.installation is self]

    def charge(self, write: bool) -> None:
        """Counts a request against both rate limits, or refuses it."""
        if not self.primary.take():
            raise ApiError(403, f"API rate limit exceeded for installation ID {self.id}.")
        if write and not self.secondary.take():
            wait = max(math.ceil(self.secondary.resets_at - time.time()), 1)
            raise ApiError(403, "You have exceeded a secondary rate limit.", {"retry-after": str(wait)})


class RepoState(ABC):
    default_branch = "main"
    installation: InstallationState | None
    pulls: Mapping[int, SandboxPullState]

    def __init__(self, github: SiteState, full_name: str, files: Files) -> None:
        self.github = github
        self.id = github.next_id()
        self.owner, self.name = full_name.split("/")
        self.created_at = self.pushed_at = github.now
        self.collaborators = {"author": "write", "maintainer": "write", "second": "write", "admin": "admin"}
        self.visibility = "public"  # or internal, private
        self.rules: list[str] = []  # names of the checks that the default branch requires
        self.can_have_rules = True  # a private repository on GitHub Free cannot
        self.tree_limit = 100_000  # entries of a tree listing
        self.patch_limit = 500_000  # bytes of one file's patch
        self.objects = Objects()
        self.branches = {self.default_branch: self.write((), self.objects.store(files), "Initial commit", "admin")}
        self.merge_queue: dict[int, str] = {}  # the queue's branch for each pull request number, in order
        self.comment_pulls: dict[int, int] = {}  # the number of the issue or pull request that has each comment
        self.check_runs: dict[int, SandboxCheckRun] = {}
        self.check_log: list[SandboxCheckRun] = []
        self.statuses: dict[str, dict[str, Json]] = {}  # the newest of each context, by commit
        self._checks_by_sha: dict[str, dict[int, SandboxCheckRun]] = {}
        self._diffs: dict[tuple[str, str, int], list[FileDiff]] = {}

    @property
    def full_name(self) -> str:
        return f"{self.owner}/{self.name}"

    def file(self, path: str, branch: str = "main") -> str:
        return self.objects.read(self.branches[branch], path)

    def checks(self, sha: str) -> list[SandboxCheckRun]:
        """Every run on a commit, oldest first."""
        return list(self._checks_by_sha.get(sha, {}).values())

    def tip(self, branch: str) -> str:
        """A branch that does not exist yet starts at the default branch."""
        return self.branches.setdefault(branch, self.branches[self.default_branch])

    def resolve(self, ref: str) -> str | None:
        if ref in self.objects.commits:
            return ref
        name = self.default_branch if ref == "HEAD" else ref.removeprefix("refs/").removeprefix("heads/")
        return self.branches.get(name)

    def write(self, parents: tuple[str, ...], changes: Changes, message: str, by: str) -> str:
        return self.objects.commit(parents, changes, message, by, self.github.now)

    def diff(self, old_tree: str, new_tree: str) -> list[FileDiff]:
        key = old_tree, new_tree, self.patch_limit
        if key not in self._diffs:
            self._diffs[key] = diff_trees(self.objects, *key)
        return self._diffs[key]

    def compare(self, base: str, head: str) -> list[FileDiff]:
        return self.diff(self.objects.merge_base(base, head).tree, self.objects.commits[head].tree)

    @abstractmethod
    def move(self, branch: str, sha: str, by: str) -> None:
        """Points a branch at a commit, and updates its pull requests."""

    @abstractmethod
    def save_check(self, run: SandboxCheckRun, by: str) -> None: ...

    @abstractmethod
    def emit(self, event: str, action: str | None, by: str, **fields: Any) -> None:
        """Tells the App, if it is installed here and may hear of this."""


class SandboxIssueState:
    """An issue. As on GitHub, a pull request is one too."""

    def __init__(self, repo: RepoState, number: int, author: str, title: str, body: str) -> None:
        self.repo = repo
        self.number = number
        self.author = author
        self.title = title
        self.body = body
        self.id = repo.github.next_id()
        self.labels: list[str] = []
        self.assignees: list[str] = []
        self.locked = False
        self.created_at = self.updated_at = repo.github.now
        self.closed_at: datetime | None = None
        self.comments_by_id: dict[int, SandboxComment] = {}

    @property
    def state(self) -> str:
        return "closed" if self.closed_at else "open"

    @property
    def comments(self) -> list[SandboxComment]:
        return [comment for comment in self.comments_by_id.values() if not comment.path]


class SandboxPullState(SandboxIssueState):
    def __init__(
        self,
        repo: RepoState,
        number: int,
        author: str,
        title: str,
        body: str,
        draft: bool,
        fork: bool,
        base: str,
        head_sha: str,
    ) -> None:
        super().__init__(repo, number, author, title, body)
        self.draft = draft
        self.fork = fork
        self.base = base
        self.head_sha = head_sha
        self.branch = f"change-{number}"
        self.base_sha = repo.tip(base)  # As on GitHub, it lags behind the base branch until the next push.
        self.stale_reads: list[Json] = []  # what the next reads of it answer, before they catch up
        self.former_heads: set[str] = set()
        self.stack: list[SandboxPullState] = []  # the layers of its stack, from the bottom
        self.merged_by: str | None = None
        self.reviews_by_id: dict[int, SandboxReview] = {}

    @property
    def check(self) -> SandboxCheckRun | None:
        return self.check_named("Plan Panel")

    def check_named(self, name: str) -> SandboxCheckRun | None:
        return next((run for run in reversed(self.repo.checks(self.head_sha)) if run.name == name), None)

    @property
    def review_comments(self) -> list[SandboxComment]:
        return [comment for comment in self.comments_by_id.values() if comment.path]

    @property
    def reviews(self) -> list[SandboxReview]:
        return [each for each in self.reviews_by_id.values() if not each.implicit and each.state != "PENDING"]

    @property
    def diff(self) -> list[FileDiff]:
        return self.repo.compare(self.base_sha, self.head_sha)

    @property
    def commits(self) -> list[GitCommit]:
        return self.repo.objects.between(self.base_sha, self.head_sha)

    @property
    def trunk(self) -> str:
        return self.stack[0].base if self.stack else self.base

    def file(self, path: str) -> str:
        return self.repo.objects.read(self.head_sha, path)
