"""A repository, as people name one on the command line."""

import re

from app.local.terminal import BadInput

REPOSITORY = re.compile(r"(?:\w+://[^/]+/|git@[^:]+:)?([\w-]+/(?!\.+(?:/|$))[\w.-]+?)(?:\.git)?/?", re.ASCII)
PAGE = re.compile(r"(https?://[^/]+/[^/]+/[^/?#]+)[/?#].*")


def repository_name(typed: str) -> str:
    """Takes OWNER/REPO, or the URL of the repository or of any page in it."""
    page = PAGE.fullmatch(typed.strip())
    if not (match := REPOSITORY.fullmatch(page[1] if page else typed.strip())):
        raise BadInput(f"Name the repository as OWNER/REPO, not {typed}.")
    return match[1]
