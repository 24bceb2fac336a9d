"""A strict, stateful GitHub in memory: people act through Python methods, the App through HTTP."""

from app.sandbox.github.faults import RequestRecord
from app.sandbox.github.git import Symlink
from app.sandbox.github.installation import Installation
from app.sandbox.github.pull import Pull
from app.sandbox.github.records import CheckRun, Comment, Review
from app.sandbox.github.repo import Repo
from app.sandbox.github.site import GitHub
from app.sandbox.github.webhooks import Delivery

__all__ = [
    "CheckRun",
    "Comment",
    "Delivery",
    "GitHub",
    "Installation",
    "Pull",
    "Repo",
    "RequestRecord",
    "Review",
    "Symlink",
]
