"""The whole stand-in: one App, its installations, their repositories, and the ways to make it misbehave."""

import math
import re
import secrets
from collections.abc import Awaitable, Callable, Mapping
from typing import Literal

from starlette.responses import Response

from app.sandbox.github.auth import IssuedToken, private_key_pem
from app.sandbox.github.faults import ApiError, Fault, GitRequest, RequestRecord, TokenLag
from app.sandbox.github.git import Files
from app.sandbox.github.repo import RepoRegistry, SandboxRepo

Intercept = Callable[[RequestRecord, Literal["before", "after"]], Awaitable[Response | None]]


class Site(RepoRegistry):
    def __init__(self) -> None:
        super().__init__()
        self.private_key = private_key_pem()
        self.latency = 0.0
        self.intercept: Intercept | None = None  # A response that it returns replaces the real one.
        self.requests: list[RequestRecord] = []
        self.git_requests: list[GitRequest] = []  # kept apart, since they cost no quota
        self.faults: list[Fault] = []
        self.token_lag: TokenLag | None = None  # of each new token
        personal = IssuedToken.personal(self.permissions)
        self.personal_token = personal.value
        self.tokens = {personal.value: personal}

    def env(self) -> dict[str, str]:
        return {
            "GITHUB_API_URL": self.url,
            "GITHUB_APP_ID": str(self.app_id),
            "GITHUB_PRIVATE_KEY": self.private_key,
            "GITHUB_WEBHOOK_SECRET": self.webhook_secret,
        }

    def repo(self, full_name: str = "acme/shop", files: Files | None = None, installed: bool = True) -> SandboxRepo:
        """Creates a repository. `installed` means from the start, so no event is sent."""
        if full_name.lower() in self.repo_names:
            raise ValueError(f"{full_name} already exists")
        repo = SandboxRepo(self, full_name, files or {"README.md": f"# {full_name}\n"})
        self.repos[repo.id] = self.repo_names[full_name.lower()] = repo
        if installed:
            with self.held():
                repo.install()
        return repo

    def ping(self) -> None:
        """What GitHub sends as soon as an App is registered."""
        self.emit("ping", {"zen": "Hello", "hook_id": 1, "hook": {"type": "App", "app_id": self.app_id}})

    def rename_account(self, old: str, new: str) -> None:
        """Renames an organisation. An App that has not asked for `installation_target` hears nothing of it."""
        if self.owner == old:
            self.owner = new
        for installation in self.installations.values():
            if installation.owner == old:
                installation.owner = new
        for repo in self.repos.values():
            if repo.owner == old:
                repo.owner = new
                self.repo_names[repo.full_name.lower()] = repo

    def fail(
        self,
        method: str,
        path_regex: str,
        status: int = 502,
        times: int = 1,
        after_write: bool = False,
        headers: Mapping[str, str] | None = None,
        message: str = "Server Error",
    ) -> None:
        """Fails the next matching requests (`*` is any method); with `after_write`, once they have taken effect."""
        error = ApiError(status, message, headers)
        self.faults.append(Fault(method.upper(), re.compile(path_regex), times, after_write, error))

    def token_of(self, login: str) -> str:
        """A person's fine-grained token that may write contents and pull requests. No such token can read checks."""
        permissions = {"metadata": "read", "contents": "write", "pull_requests": "write"}
        token = IssuedToken(f"github_pat_{secrets.token_hex(41)}", permissions, expires_at=math.inf, login=login)
        self.tokens[token.value] = token
        return token.value

    def workflow_token(self, pull_requests: str) -> str:
        """A job's GITHUB_TOKEN, which may read contents and has that level for pull requests."""
        permissions = {"metadata": "read", "contents": "read", "pull_requests": pull_requests}
        token = IssuedToken(f"ghs_{secrets.token_hex(18)}", permissions, login="github-actions[bot]")
        self.tokens[token.value] = token
        return token.value

    def expire_tokens(self) -> None:
        self.tokens = {value: token for value, token in self.tokens.items() if not token.installation}
