"""The App as installed on one account."""

from __future__ import annotations

import math
import time
from typing import TYPE_CHECKING, Any

from app.sandbox.github import payloads
from app.sandbox.github.faults import ApiError, Quota

if TYPE_CHECKING:
    from datetime import datetime

    from app.sandbox.github.repo import SandboxRepo
    from app.sandbox.github.site import GitHub


class SandboxInstallation:
    def __init__(self, github: GitHub, owner: str) -> None:
        self.github, self.owner = github, owner
        self.id = github.next_id()
        self.permissions = dict(github.permissions)
        self.created_at = self.updated_at = github.now
        self.suspended_at: datetime | None = None
        self.primary = Quota(window=3600)  # counts every request
        self.secondary = Quota(window=60)  # counts writes

    @property
    def repos(self) -> list[SandboxRepo]:
        return [repo for repo in self.github.repos.values() if repo.installation is self]

    def suspend(self) -> None:
        self.github.clock.advance()
        self.suspended_at = self.github.now
        self.announce("installation", "suspend")

    def unsuspend(self) -> None:
        self.github.clock.advance()
        self.suspended_at = None
        self.announce("installation", "unsuspend")

    def uninstall(self) -> None:
        self.github.clock.advance()
        self.announce("installation", "deleted", repositories=[payloads.repo_name(repo) for repo in self.repos])
        for repo in self.repos:
            repo.installation = None
        del self.github.installations[self.id]

    def announce(self, event: str, action: str, **fields: Any) -> None:
        about = {"installation": payloads.installation(self), "sender": payloads.user(self.github, "admin")}
        self.github.emit(event, {"action": action, **fields, **about})

    def charge(self, write: bool) -> None:
        """Counts a request against both rate limits, or refuses it."""
        if not self.primary.take():
            raise ApiError(403, f"API rate limit exceeded for installation ID {self.id}.")
        if write and not self.secondary.take():
            wait = max(math.ceil(self.secondary.resets_at - time.time()), 1)
            raise ApiError(403, "You have exceeded a secondary rate limit.", {"retry-after": str(wait)})
