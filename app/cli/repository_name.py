"""A repository, as people name one on the command line."""

import re

from app.local.terminal import BadInput

REPOSITORY = re.compile(r"(?:\w+://[^/]+/|git@[^:]+:)?([\w-]+/(?!\.+(?:/|$))[\w.-]+?)(?:\.git)?/?", re.ASCII)


def repository_name(typed: str) -> str:
    """Takes OWNER/REPO, or the repository's URL."""
    if not (match := REPOSITORY.fullmatch(typed.strip())):
        raise BadInput(f"Name the repository as OWNER/REPO, not {typed}.")
    return match[1]
