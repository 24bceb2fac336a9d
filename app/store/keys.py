"""The names of a repository's keys. They share one prefix, which survives a rename and can be purged alone."""

import re
from typing import NamedTuple

REPOSITORIES = "pp:repos"  # names, by id
EVERY_REPOSITORY = "pp:repo:*"
EVERY_LEDGER = "pp:repo:*:ledger:*"
_REPO_KEY = re.compile(r"pp:repo:([0-9]+):([^:]+):?(.*)", re.DOTALL)


class RepoKey(NamedTuple):
    repo_id: int
    kind: str
    name: str  # which one of its kind, if there are several


def repo_key(repo_id: int, *parts: object) -> str:
    return ":".join(map(str, ("pp:repo", repo_id, *parts)))


def parse_key(key: str) -> RepoKey | None:
    """None for a key that belongs to no repository."""
    match = _REPO_KEY.fullmatch(key)
    return RepoKey(int(match[1]), match[2], match[3]) if match else None
