"""An issue, read as a pull request that changes nothing, and the pull request that is opened from one."""

from collections.abc import Sequence
from urllib.parse import quote

from app.github.client import RepoClient
from app.github.shapes import PostedComment, Pull
from app.github.writes import Conversation
from app.ledger.posts import Post
from handlers.requests import Repo


class Issue(Pull):
    """Its head and base are both the tip of the default branch."""

    @property
    def text(self) -> str:
        return f"# {self.title}\n\n{self.body}" if (self.body or "").strip() else ""

    @property
    def requesters(self) -> set[str]:
        return set()  # its assignees are not those who asked for it


class IssueConversation(Conversation):
    """An issue has no reviews, so each is posted as a comment. No finding there has a thread."""

    async def review(self, post: Post, threads: Sequence[Post]) -> PostedComment:
        assert not threads
        return await self.comment(post.body)

    async def reviews(self) -> list[PostedComment]:
        return await self.comments()


async def read_issue(client: RepoClient, repo: Repo, number: int) -> Issue:
    issue = await client.get(f"/issues/{number}")
    repo_url = issue["html_url"].rpartition("/issues/")[0]
    repository = {
        "id": repo.id,
        "full_name": repo.name,
        "html_url": repo_url,
        "default_branch": repo.default_branch,
    }
    tip = {"sha": await branch_tip(client, repo.default_branch), "ref": repo.default_branch, "repo": repository}
    return Issue.model_validate(issue | {"head": tip, "base": tip})


async def branch_tip(client: RepoClient, branch: str) -> str:
    return str((await client.get(f"/branches/{quote(branch)}"))["commit"]["sha"])


async def start_branch(client: RepoClient, branch: str, commit: str) -> str:
    """Creates the branch at `commit` unless it exists, and returns its tip."""
    if existing := await client.get_or_none(f"/branches/{quote(branch)}"):
        return str(existing["commit"]["sha"])
    await client.write("POST", "/git/refs", {"ref": f"refs/heads/{branch}", "sha": commit})
    return commit


async def pulls_from(client: RepoClient, branch: str) -> list[Pull]:
    owner = client.name.partition("/")[0]
    return await client.all(Pull, "/pulls", state="all", head=f"{owner}:{branch}")


async def open_pull(client: RepoClient, branch: str, base: str, title: str, body: str) -> Pull:
    fields = {"head": branch, "base": base, "title": title, "body": body}
    return Pull.model_validate(await client.write("POST", "/pulls", fields))
