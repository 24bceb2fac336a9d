"""A pull request, and what people do to it. Where `by` is optional, it is the author."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from app.sandbox.github import payloads
from app.sandbox.github.discussion import Discussion
from app.sandbox.github.git import Files
from app.sandbox.github.issue import SandboxIssue
from app.sandbox.github.records import SandboxCheckRun, SandboxComment, SandboxReview
from app.sandbox.github.state import SandboxPullState
from app.sandbox.github.suggestions import files_with_suggestions

_CI_APP_ID = 15368


class SandboxPull(SandboxPullState, SandboxIssue):
    @cached_property
    def discussion(self) -> Discussion:
        return Discussion(self)

    # The branch

    def push(self, files: Files, message: str = "Revise", by: str | None = None, written_by: str | None = None) -> str:
        self._begin_action()
        by = by or self.author
        sha = self.repo.write((self.head_sha,), self.repo.objects.store(files), message, written_by or by)
        return self._move_head(sha, by)

    def commit_suggestion(self, *comments: SandboxComment, by: str | None = None) -> str:
        """Commits one comment's suggestion, or a batch of them, and resolves their threads. Raises CannotCommit."""
        by = by or self.author
        files = files_with_suggestions(self, comments)
        subject = f"Update {comments[0].path}" if len(comments) == 1 else "Apply suggestions from code review"
        suggesters = dict.fromkeys(comment.author for comment in comments)
        credits = "\n".join(f"Co-authored-by: {login} <{login}@example.com>" for login in suggesters)
        sha = self.push(files, f"{subject}\n\n{credits}", by)
        for comment in comments:
            self.discussion.resolve(comment, by)
        return sha

    def lag(self, reads: int) -> None:
        """The next reads show it as it is now, whatever is pushed meanwhile."""
        self.stale_reads = [payloads.pull_in_full(self)] * reads

    def rebase(self, by: str | None = None) -> str:
        """Replays the changes as one commit on the base. Where both changed a file, this side's is kept."""
        self._begin_action()
        tip = self.repo.tip(self.base)
        return self._move_head(self._replay((tip,), self.title, self.author), by or self.author)

    def update_branch(self, by: str | None = None, merged: Files | None = None) -> str:
        """Merges the base in. `merged` gives the result for files that both sides changed."""
        self._begin_action()
        by = by or self.author
        tip = self.repo.tip(self.base)
        objects = self.repo.objects
        ours = objects.changes(tip, self.head_sha)
        theirs = {path: entry for path, entry in objects.changes(self.head_sha, tip).items() if path not in ours}
        changes = {**theirs, **objects.store(merged or {})}
        return self._move_head(self.repo.write((self.head_sha, tip), changes, f"Merge branch '{self.base}'", by), by)

    def stack_on(self, below: SandboxPullState, by: str | None = None) -> None:
        """Becomes the top layer of the stack of the pull request whose branch is its base."""
        if self.base != below.branch:
            raise ValueError("A layer's base is the branch of the layer below")
        self._begin_action()
        self.stack = below.stack = below.stack or [below]
        self.stack.append(self)
        self.announce("stacked", by)

    def change_base(self, base: str, by: str | None = None) -> None:
        self._begin_action()
        changes = {"base": {"ref": {"from": self.base}, "sha": {"from": self.base_sha}}}
        self.base = base
        self.base_sha = self.repo.tip(base)
        self.announce("edited", by, changes=changes)

    # Its life

    def ready(self, by: str | None = None) -> None:
        self._begin_action()
        self.draft = False
        self.announce("ready_for_review", by)

    def to_draft(self, by: str | None = None) -> None:
        self._begin_action()
        self.draft = True
        self.announce("converted_to_draft", by)

    def label(self, name: str, by: str = "maintainer") -> None:
        self._begin_action()
        self.labels.append(name)
        self.announce("labeled", by, label=payloads.label(self.repo, name))

    def assign(self, *logins: str, by: str | None = None) -> None:
        """Replaces the assignees."""
        self._begin_action()
        self.assignees = list(logins)
        self.announce("assigned" if logins else "unassigned", by)

    def close(self, by: str | None = None) -> None:
        self.repo.merge_queue.pop(self.number, None)
        super().close(by)

    def merge(self, by: str = "maintainer") -> str:
        """Merges whatever the checks say, as an admin can."""
        self._begin_action()
        sha = self._merge_onto(self.repo.tip(self.base), by)
        self.repo.move(self.base, sha, by)
        self.merged_by = by
        self.close(by)
        return sha

    def enqueue(self, by: str = "maintainer") -> str:
        """Joins the merge queue behind the pull requests already in it, and returns the queue's commit."""
        self._begin_action()
        queue = self.repo.merge_queue
        prefix = f"gh-readonly-queue/{self.trunk}/"
        queue.pop(self.number, None)
        ahead = next((branch for branch in reversed(queue.values()) if branch.startswith(prefix)), self.trunk)
        base_sha = self.repo.tip(ahead)
        branch = queue[self.number] = f"{prefix}pr-{self.number}-{base_sha}"
        sha = self.repo.branches[branch] = self._merge_onto(base_sha, by)
        self.repo.emit("merge_group", "checks_requested", by, merge_group=payloads.merge_group(self, branch, base_sha))
        return sha

    # Talk

    def review(self, body: str, by: str = "maintainer") -> SandboxReview:
        self._begin_action()
        return self.discussion.review(body, by, "COMMENTED", self.head_sha, [])

    def reply(self, comment: SandboxComment, body: str, by: str = "maintainer") -> SandboxComment:
        self._begin_action()
        return self.discussion.reply(comment, body, by)

    def resolve(self, comment: SandboxComment, by: str = "maintainer") -> None:
        self._begin_action()
        self.discussion.resolve(comment, by)

    # Checks

    def rerun(self, by: str = "maintainer") -> None:
        self._begin_action()
        self.repo.emit("check_run", "rerequested", by, check_run=payloads.check_run(self.repo, self._finished_check()))

    def press(self, identifier: str, by: str = "maintainer") -> None:
        self._begin_action()
        run = self._finished_check()
        if all(action["identifier"] != identifier for action in run.actions):
            raise ValueError(f"The check has no button {identifier!r}")
        shown = payloads.check_run(self.repo, run)
        pressed = {"identifier": identifier}
        self.repo.emit("check_run", "requested_action", by, check_run=shown, requested_action=pressed)

    def ci(
        self,
        name: str,
        conclusion: str | None = "success",
        output: str | Mapping[str, str] = "",
        log: str | None = None,
    ) -> SandboxCheckRun:
        """Another app's run, finished or not. The output is its summary, or a mapping of title, summary and text."""
        self._begin_action()
        github = self.repo.github
        parts = {"summary": output} if isinstance(output, str) else output
        run = SandboxCheckRun(
            github.next_id(), _CI_APP_ID, name, self.head_sha, github.now, "completed", conclusion, github.now
        )
        if conclusion is None:
            run.status = "in_progress"
            run.completed_at = None
        run.title = parts.get("title", name)
        run.summary = parts.get("summary", "")
        run.text = parts.get("text", "")
        run.log = log
        self.repo.save_check(run, "github-actions[bot]")
        return run

    def report_status(self, context: str, state: str) -> None:
        """A commit status, as CI outside GitHub sets it."""
        if state not in ("error", "failure", "pending", "success"):
            raise ValueError(f"A status cannot be {state!r}")
        self._begin_action()
        status = {"id": self.repo.github.next_id(), "context": context, "state": state}
        self.repo.statuses.setdefault(self.head_sha, {})[context.lower()] = status
        self.repo.emit("status", None, "jenkins[bot]", sha=self.head_sha, **status)

    # Consequences

    def synchronize(self, sha: str, by: str) -> None:
        before = self.head_sha
        self.head_sha = sha
        self.base_sha = self.repo.tip(self.base)
        self.former_heads.add(before)
        if not self.closed_at:
            self.announce("synchronize", by, before=before, after=sha)

    def announce(self, action: str, by: str | None, **fields: Any) -> None:
        self.updated_at = self.repo.github.now
        shown = payloads.pull_in_full(self)
        self.repo.emit("pull_request", action, by or self.author, number=self.number, pull_request=shown, **fields)

    def _move_head(self, sha: str, by: str) -> str:
        if not self.fork:
            self.repo.branches[self.branch] = sha
        self.synchronize(sha, by)
        return sha

    def _replay(self, parents: tuple[str, ...], message: str, by: str) -> str:
        return self.repo.write(parents, self.repo.objects.changes(parents[0], self.head_sha), message, by)

    def _merge_onto(self, sha: str, by: str) -> str:
        message = f"Merge pull request #{self.number} from {self.repo.owner}/{self.branch}"
        return self._replay((sha, self.head_sha), message, by)

    def _finished_check(self) -> SandboxCheckRun:
        if not (self.check and self.check.conclusion):
            raise ValueError("GitHub shows buttons only on a completed check")
        return self.check
