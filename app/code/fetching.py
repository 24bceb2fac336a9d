"""Fetches single commits, without their history, into a bare repository."""

import base64
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from app.code.git import Git, GitError, GitFailed
from app.code.tree import LARGEST_FILE

REFUSAL = re.compile(
    r"could not read (?:Username|Password)|Authentication failed|repository '.*' not found"
    r"|returned error: 40[134]|HTTP 40[134]"
)
TROUBLE_AT_THE_SERVER = re.compile(
    r"unable to access|RPC failed|remote error|not our ref|early EOF|unexpected disconnect|hung up|not valid: is this"
)
PASSING_FAULT = re.compile(r"(?:returned error:|HTTP) 5\d\d|early EOF|unexpected disconnect|reset by peer|Empty reply")
SETTINGS = {
    "protocol.version": "2",
    "protocol.https.allow": "always",
    "protocol.http.allow": "always",
    "remote.origin.promisor": "true",
    "remote.origin.partialCloneFilter": f"blob:limit={LARGEST_FILE + 1}",
    "fetch.unpackLimit": "1",
    "gc.auto": "0",
    "maintenance.auto": "false",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "60",
}


class NotServed(GitError):
    """The fault is the server's or the network's, not that of what is on disk."""


class AccessRefused(NotServed):
    pass


class PassingFault(NotServed):
    """A server error or a dropped connection, which the next try may not meet."""


@dataclass(frozen=True)
class Remote:
    url: str
    token: str = field(default="", repr=False)


def prepare(git_dir: Path) -> None:
    """Makes an empty bare repository, or clears what a killed fetch left in one. No git may be running in it."""
    for folder in ("objects/pack", "refs/commits"):
        (git_dir / folder).mkdir(parents=True, exist_ok=True)
    (git_dir / "HEAD").write_text("ref: refs/heads/none\n")
    for leftovers in ("*.lock", "refs/commits/*.lock", "objects/pack/tmp_*", "objects/pack/*.keep"):
        for file in git_dir.glob(leftovers):
            file.unlink()


def has_commit(git_dir: Path, commit: str) -> bool:
    return (git_dir / "refs/commits" / commit).exists()


def fetch(git: Git, remote: Remote, commits: Collection[str]) -> None:
    """Each commit gets a ref, which tells the server what the next fetch need not send.

    The remote is named for this command alone, so no later one can fetch the large files that were left out.
    """
    config = SETTINGS | {"remote.origin.url": remote.url}
    if remote.token:
        login = base64.b64encode(f"x-access-token:{remote.token}".encode()).decode()
        config["http.extraHeader"] = f"Authorization: Basic {login}"
    options = ["--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules"]
    refspecs = [f"+{commit}:refs/commits/{commit}" for commit in commits]
    try:
        with git.output("fetch", *options, "origin", *refspecs, config=config) as output:
            output.read()
    except GitFailed as failure:
        if REFUSAL.search(failure.said):
            raise AccessRefused("the server refuses access to it.") from None
        if PASSING_FAULT.search(failure.said):
            raise PassingFault(str(failure)) from None
        if TROUBLE_AT_THE_SERVER.search(failure.said):
            raise NotServed(str(failure)) from None
        raise
