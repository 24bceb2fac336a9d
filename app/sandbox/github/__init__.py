"""A strict, stateful GitHub in memory: people act through Python methods, the App through HTTP."""

from app.sandbox.github.faults import RequestRecord, TokenLag
from app.sandbox.github.git import Symlink
from app.sandbox.github.installation import SandboxInstallation
from app.sandbox.github.issue import SandboxIssue
from app.sandbox.github.pull import SandboxPull
from app.sandbox.github.records import SandboxCheckRun, SandboxComment, SandboxReview
from app.sandbox.github.repo import SandboxRepo
from app.sandbox.github.server import GitHub
from app.sandbox.github.webhooks import SandboxDelivery

__all__ = [
    "GitHub",
    "RequestRecord",
    "SandboxCheckRun",
    "SandboxComment",
    "SandboxDelivery",
    "SandboxInstallation",
    "SandboxIssue",
    "SandboxPull",
    "SandboxRepo",
    "SandboxReview",
    "Symlink",
    "TokenLag",
]
