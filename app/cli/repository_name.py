"""A repository, as people name one on the command line."""

import re

from app.config.addresses import address_pattern
from app.local.terminal import BadInput

REPOSITORY = address_pattern(r"([\w-]+/(?!\.+(?:/|$))[\w.-]+?)")
PAGE = re.compile(r"(https?://[^/]+/[^/]+/[^/?#]+)[/?#].*")


def repository_name(typed: str) -> str:
    """Takes OWNER/REPO, or the URL of the repository or of any page in it."""
    page = PAGE.fullmatch(typed.strip())
    if not (match := REPOSITORY.fullmatch(page[1] if page else typed.strip())):
        raise BadInput(f"Name the repository as OWNER/REPO, not {typed}.")
    return match[1]
