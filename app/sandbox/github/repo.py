"""A repository, and what people do to it."""

from __future__ import annotations

from copy import deepcopy
from typing import TYPE_CHECKING, Any

from app.sandbox.github import payloads
from app.sandbox.github.diffs import FileDiff, diff_trees
from app.sandbox.github.git import Changes, Files, Objects
from app.sandbox.github.installation import SandboxInstallation
from app.sandbox.github.pull import SandboxPull
from app.sandbox.github.records import SandboxCheckRun

if TYPE_CHECKING:
    from app.sandbox.github.site import GitHub

_PERMISSION_FOR_EVENT = {
    "check_run": "checks",
    "issue_comment": "issues",
    "merge_group": "merge_queues",
    "repository": "metadata",
}


class SandboxRepo:
    default_branch = "main"

    def __init__(self, github: GitHub, full_name: str, files: Files) -> None:
        self.github = github
        self.id = github.next_id()
        self.owner, self.name = full_name.split("/")
        self.created_at = github.now
        self.installation: SandboxInstallation | None = None
        self.collaborators = {"author": "write", "maintainer": "write", "second": "write", "admin": "admin"}
        self.rules: list[str] = []  # names of the checks that the default branch requires
        self.tree_limit = 100_000  # entries of a tree listing
        self.patch_limit = 500_000  # bytes of one file's patch
        self.objects = Objects()
        self.branches = {self.default_branch: self.write((), self.objects.store(files), "Initial commit", "admin")}
        self.pulls: dict[int, SandboxPull] = {}
        self.merge_queue: dict[int, str] = {}  # the queue's branch for each pull request number, in order
        self.comment_pulls: dict[int, SandboxPull] = {}
        self.check_runs: dict[int, SandboxCheckRun] = {}
        self.check_log: list[SandboxCheckRun] = []
        self._checks_by_sha: dict[str, dict[int, SandboxCheckRun]] = {}
        self._diffs: dict[tuple[str, str, int], list[FileDiff]] = {}

    @property
    def full_name(self) -> str:
        return f"{self.owner}/{self.name}"

    def install(self) -> SandboxInstallation:
        self.github.clock.advance()
        existing = next((each for each in self.github.installations.values() if each.owner == self.owner), None)
        installation = self.installation = existing or SandboxInstallation(self.github, self.owner)
        self.github.installations[installation.id] = installation
        installation.updated_at = self.github.now
        added = [payloads.repo_name(self)]
        if existing:
            lists = {"repositories_added": added, "repositories_removed": []}
            installation.announce(
                "installation_repositories", "added", repository_selection="selected", requester=None, **lists
            )
        else:
            installation.announce("installation", "created", repositories=added)
        return installation

    def rename(self, name: str) -> None:
        """Takes `name` or `owner/name`. A new owner makes it a transfer, and the App is installed there too."""
        self.github.clock.advance()
        old_owner, old_name = self.owner, self.name
        owner, _, self.name = name.rpartition("/")
        self.owner = owner or old_owner
        self.github.repo_names[self.full_name.lower()] = self
        if self.owner == old_owner:
            self.emit("repository", "renamed", "admin", changes={"repository": {"name": {"from": old_name}}})
        elif self.installation:
            self.install()
            former = {"user": payloads.user(self.github, old_owner, "Organization")}
            self.emit("repository", "transferred", "admin", changes={"owner": {"from": former}})

    def transfer(self, owner: str) -> None:
        self.rename(f"{owner}/{self.name}")

    def commit(self, files: Files, branch: str = "main", message: str = "Update files", by: str = "maintainer") -> str:
        self.github.clock.advance()
        sha = self.write((self.tip(branch),), self.objects.store(files), message, by)
        self.move(branch, sha, by)
        return sha

    def open_pr(
        self,
        files: Files | None = None,
        by: str = "author",
        title: str = "Propose a change",
        body: str = "",
        draft: bool = False,
        fork: bool = False,
        base: str = "main",
        head_sha: str | None = None,
    ) -> SandboxPull:
        """Commits the files on top of `head_sha` or the base. With no files, `head_sha` itself is the head."""
        self.github.clock.advance()
        if files or not head_sha:
            head_sha = self.write((head_sha or self.tip(base),), self.objects.store(files or {}), title, by)
        pull = SandboxPull(self, len(self.pulls) + 1, by, title, body, draft, fork, base, head_sha)
        self.pulls[pull.number] = pull
        if not fork:
            self.branches[pull.branch] = head_sha
        pull.announce("opened", by)
        return pull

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

    def move(self, branch: str, sha: str, by: str) -> None:
        self.branches[branch] = sha
        for pull in self.pulls.values():
            if pull.branch == branch and not pull.fork:
                pull.synchronize(sha, by)

    def diff(self, old_tree: str, new_tree: str) -> list[FileDiff]:
        key = old_tree, new_tree, self.patch_limit
        if key not in self._diffs:
            self._diffs[key] = diff_trees(self.objects, *key)
        return self._diffs[key]

    def compare(self, base: str, head: str) -> list[FileDiff]:
        return self.diff(self.objects.merge_base(base, head).tree, self.objects.commits[head].tree)

    def save_check(self, run: SandboxCheckRun, by: str) -> None:
        created = run.id not in self.check_runs
        self.check_runs[run.id] = self._checks_by_sha.setdefault(run.head_sha, {})[run.id] = run
        self.check_log.append(deepcopy(run))
        if run.conclusion or created:
            action = "completed" if run.conclusion else "created"
            self.emit("check_run", action, by, check_run=payloads.check_run(self, run))

    def emit(self, event: str, action: str, by: str, **fields: Any) -> None:
        """Tells the App, if it is installed here and may hear of this."""
        installation = self.installation
        needed = _PERMISSION_FOR_EVENT.get(event, "pull_requests")
        if installation and not installation.suspended_at and needed in installation.permissions:
            about = {
                "repository": payloads.repository(self),
                "sender": payloads.user(self.github, by),
                "installation": {"id": installation.id, "node_id": f"MDIz_{installation.id}"},
            }
            self.github.emit(event, {"action": action, **fields, **about})
