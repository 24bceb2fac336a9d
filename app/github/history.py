"""A pull request's commits, and what checks said of them."""

import re

from pydantic import AliasPath, BaseModel, Field

from app.github.client import RepoClient
from app.github.shapes import ChangedFile

FAILED = ("failure", "timed_out")
CO_AUTHOR = re.compile(r"^co-authored-by:([^<\n]*)<([^>\n]*)>", re.I | re.M)
NOREPLY = re.compile(r"(?:\d+\+)?([^@]+)@users\.noreply\..+")
SUGGESTION = re.compile(r"Apply suggestions? from |Update \S+$", re.M)


class Parent(BaseModel):
    sha: str


class PullCommit(BaseModel):
    sha: str
    message: str = Field(validation_alias=AliasPath("commit", "message"))
    parents: list[Parent]
    files: list[ChangedFile] = []
    author: str | None = Field(None, validation_alias=AliasPath("author", "login"))
    author_name: str = Field("", validation_alias=AliasPath("commit", "author", "name"))
    committer: str | None = Field(None, validation_alias=AliasPath("committer", "login"))

    @property
    def co_authors(self) -> set[str]:
        """The co-authors in lower case: the login where the address is GitHub's own, or else the name."""
        found = set()
        for name, address in CO_AUTHOR.findall(self.message.lower()):
            noreply = NOREPLY.fullmatch(address)
            found.add(noreply[1] if noreply else name.strip())
        return found

    @property
    def writers(self) -> set[str]:
        """Who wrote it. The committer may only have rebased it, and a reviewer's suggestion does not count."""
        suggested = self.committer == "web-flow" and SUGGESTION.match(self.message)
        return {(self.author or self.author_name).lower(), *(() if suggested else self.co_authors)}


async def commits_between(client: RepoClient, base: str, head: str) -> list[PullCommit]:
    """Lists the commits, oldest first and without their files. A pull request's own list would stop at 250."""
    return await client.all(PullCommit, f"/compare/{base}...{head}", within="commits")


async def files_between(client: RepoClient, base: str, head: str) -> list[ChangedFile]:
    """What `head` has changed since it left `base`. GitHub stops at 300."""
    reply = await client.get(f"/compare/{base}...{head}", per_page=1)
    return [ChangedFile.model_validate(file) for file in reply.get("files", ())]


async def last_commits(client: RepoClient, base: str, head: str, count: int) -> list[PullCommit]:
    """Reads the last `count` commits that are not merges, oldest first and with their files."""
    listed = await commits_between(client, base, head)
    own = [commit for commit in listed if len(commit.parents) == 1][-count:]
    return [PullCommit.model_validate(await client.get(f"/commits/{commit.sha}")) for commit in own]
