"""A repository, and what people do to it."""

from copy import deepcopy
from typing import Any

from app.sandbox.github import payloads
from app.sandbox.github.git import Files
from app.sandbox.github.installation import SandboxInstallation
from app.sandbox.github.issue import SandboxIssue
from app.sandbox.github.pull import SandboxPull
from app.sandbox.github.records import SandboxCheckRun
from app.sandbox.github.state import RepoState, SiteState

_PERMISSION_FOR_EVENT = {
    "check_run": "checks",
    "issue_comment": "issues",
    "issues": "issues",
    "merge_group": "merge_queues",
    "push": "contents",
    "repository": "metadata",
    "status": "statuses",
}


class RepoRegistry(SiteState):
    """Finds the stand-in's installations and repositories."""

    def __init__(self) -> None:
        super().__init__()
        self.installations: dict[int, SandboxInstallation] = {}
        self.repos: dict[int, SandboxRepo] = {}
        self.repo_names: dict[str, SandboxRepo] = {}  # in lower case, former names too

    def remove_installation(self, installation_id: int) -> None:
        del self.installations[installation_id]


class SandboxRepo(RepoState):
    github: RepoRegistry

    def __init__(self, github: RepoRegistry, full_name: str, files: Files) -> None:
        super().__init__(github, full_name, files)
        self.installation: SandboxInstallation | None = None
        self.pulls: dict[int, SandboxPull] = {}
        self.issues: dict[int, SandboxIssue] = {}  # those that are not pull requests

    @property
    def next_number(self) -> int:
        return len(self.pulls) + len(self.issues) + 1

    def install(self) -> SandboxInstallation:
        self.github.clock.advance()
        existing = next((each for each in self.github.installations.values() if each.owner == self.owner), None)
        installation = self.installation = existing or SandboxInstallation(self.github, self.owner)
        self.github.installations[installation.id] = installation
        if installation.selection == "selected":
            installation.updated_at = self.github.now
        added = [payloads.repo_name(self)]
        if existing:
            lists = {"repositories_added": added, "repositories_removed": []}
            installation.announce(
                "installation_repositories",
                "added",
                repository_selection=installation.selection,
                requester=None,
                **lists,
            )
        else:
            installation.announce("installation", "created", repositories=added)
        return installation

    def uninstall(self) -> None:
        """Takes it from the App, which keeps the owner's other repositories."""
        self.github.clock.advance()
        installation = self.installation
        self.installation = None
        if installation:
            lists = {"repositories_added": [], "repositories_removed": [payloads.repo_name(self)]}
            installation.announce(
                "installation_repositories", "removed", repository_selection="selected", requester=None, **lists
            )

    def rename(self, name: str) -> None:
        """Renames it to `name` or `owner/name`. A new owner makes it a transfer, and gets the App installed."""
        self.github.clock.advance()
        old_owner = self.owner
        old_name = self.name
        owner, _, self.name = name.rpartition("/")
        self.owner = owner or old_owner
        self.github.repo_names[self.full_name.lower()] = self
        if self.owner == old_owner:
            self.emit("repository", "renamed", "admin", changes={"repository": {"name": {"from": old_name}}})
        elif self.installation:
            self.install()
            former = {"user": payloads.user(self.github, old_owner, "Organization")}
            self.emit("repository", "transferred", "admin", changes={"owner": {"from": former}})

    def set_visibility(self, visibility: str) -> None:
        self.github.clock.advance()
        self.visibility = visibility
        self.emit("repository", "publicized" if visibility == "public" else "privatized", "admin")

    def transfer(self, owner: str) -> None:
        self.rename(f"{owner}/{self.name}")

    def commit(self, files: Files, branch: str = "main", message: str = "Update files", by: str = "maintainer") -> str:
        self.github.clock.advance()
        sha = self.write((self.tip(branch),), self.objects.store(files), message, by)
        self.move(branch, sha, by)
        return sha

    def open_issue(self, body: str = "", title: str = "A need", by: str = "author") -> SandboxIssue:
        self.github.clock.advance()
        issue = SandboxIssue(self, self.next_number, by, title, body)
        self.issues[issue.number] = issue
        issue.announce("opened", by)
        return issue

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
        pull = SandboxPull(self, self.next_number, by, title, body, draft, fork, base, head_sha)
        self.pulls[pull.number] = pull
        if not fork:
            self.branches[pull.branch] = head_sha
        pull.announce("opened", by)
        return pull

    def move(self, branch: str, sha: str, by: str) -> None:
        before = self.branches.get(branch, "0" * 40)
        self.branches[branch] = sha
        self.pushed_at = self.github.now
        if branch == self.default_branch:  # GitHub tells of every branch, but nothing here listens to the others
            self.emit("push", None, by, ref=f"refs/heads/{branch}", before=before, after=sha, commits=[])
        for pull in self.pulls.values():
            if pull.branch == branch and not pull.fork:
                pull.synchronize(sha, by)

    def save_check(self, run: SandboxCheckRun, by: str) -> None:
        created = run.id not in self.check_runs
        self.check_runs[run.id] = self._checks_by_sha.setdefault(run.head_sha, {})[run.id] = run
        self.check_log.append(deepcopy(run))
        if run.conclusion or created:
            action = "completed" if run.conclusion else "created"
            self.emit("check_run", action, by, check_run=payloads.check_run(self, run))

    def emit(self, event: str, action: str | None, by: str, **fields: Any) -> None:
        installation = self.installation
        needed = _PERMISSION_FOR_EVENT.get(event, "pull_requests")
        if installation and not installation.suspended_at and needed in installation.permissions:
            about = {
                "repository": payloads.repository(self),
                "sender": payloads.user(self.github, by),
                "installation": {"id": installation.id, "node_id": f"MDIz_{installation.id}"},
            }
            self.github.emit(event, {**({"action": action} if action else {}), **fields, **about})
