"""The App as installed on one account."""

from typing import Any

from app.sandbox.github import payloads
from app.sandbox.github.state import InstallationState


class SandboxInstallation(InstallationState):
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
        self.github.remove_installation(self.id)

    def announce(self, event: str, action: str, **fields: Any) -> None:
        about = {"installation": payloads.installation(self), "sender": payloads.user(self.github, "admin")}
        self.github.emit(event, {"action": action, **fields, **about})
