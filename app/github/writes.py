"""Everything that the App writes to a pull request, and the listings that find a write whose outcome is unknown."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import Any

from app.github.client import RepoClient
from app.github.manifest import site_of
from app.github.shapes import PostedComment, Pull
from app.ledger.posts import Check, Post

RERUN_BUTTON = {"label": "Re-run", "description": "Try again whatever did not finish", "identifier": "rerun"}
THREADS = """query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    nodes { id isResolved comments(first: 1) { nodes { fullDatabaseId } } }
    pageInfo { hasNextPage endCursor } } } } }"""
RESOLVE = "mutation($input: ResolveReviewThreadInput!) { resolveReviewThread(input: $input) { thread { id } } }"
COMMIT = "mutation($input: CreateCommitOnBranchInput!) { createCommitOnBranch(input: $input) { commit { oid } } }"


def _check_fields(check: Check) -> dict[str, Any]:
    output = {"output": {"title": check.title, "summary": check.report}}
    if check.conclusion is None:
        return {"status": "in_progress", **output}
    return {"status": "completed", "conclusion": check.conclusion, "actions": [RERUN_BUTTON], **output}


async def create_check(client: RepoClient, name: str, head: str, external_id: str, check: Check, number: int) -> int:
    """The check links to pull request `number`, where its findings are answered, and not to the App's homepage."""
    repo_page = f"{site_of(client.api_url)}/{client.name}"
    link = f"{repo_page}/pull/{number}" if number else repo_page
    fields = {"name": name, "head_sha": head, "external_id": external_id, "details_url": link, **_check_fields(check)}
    return int((await client.write("POST", "/check-runs", fields))["id"])


async def update_check(client: RepoClient, check_id: int, check: Check) -> None:
    await client.write("PATCH", f"/check-runs/{check_id}", _check_fields(check))


def _place(post: Post) -> dict[str, Any]:
    if post.lines is None:
        return {"path": post.path, "subject_type": "file"}
    start, end = post.lines
    place = {"path": post.path, "line": end, "side": "RIGHT"}
    if start < end:
        place |= {"start_line": start, "start_side": "RIGHT"}
    return place


class Conversation:
    def __init__(self, client: RepoClient, number: int) -> None:
        self._client = client
        self._number = number

    async def _post(self, path: str, fields: dict[str, Any]) -> PostedComment:
        return PostedComment.model_validate(await self._client.write("POST", path, fields))

    async def comment(self, body: str) -> PostedComment:
        return await self._post(f"/issues/{self._number}/comments", {"body": body})

    async def review(self, post: Post, threads: Sequence[Post]) -> PostedComment:
        comments = [{"body": thread.body, **_place(thread)} for thread in threads]
        fields = {"event": "COMMENT", "commit_id": post.commit, "body": post.body, "comments": comments}
        return await self._post(f"/pulls/{self._number}/reviews", fields)

    async def thread(self, post: Post) -> PostedComment:
        fields = {"body": post.body, "commit_id": post.commit, **_place(post)}
        return await self._post(f"/pulls/{self._number}/comments", fields)

    async def reply(self, thread: int, body: str) -> PostedComment:
        return await self._post(f"/pulls/{self._number}/comments/{thread}/replies", {"body": body})

    async def edit(self, comment: int, body: str, *, threaded: bool) -> None:
        area = "pulls" if threaded else "issues"
        await self._client.write("PATCH", f"/{area}/comments/{comment}", {"body": body})

    async def comments(self) -> list[PostedComment]:
        return await self._client.all(PostedComment, f"/issues/{self._number}/comments")

    async def reviews(self) -> list[PostedComment]:
        return await self._client.all(PostedComment, f"/pulls/{self._number}/reviews")

    async def threaded(self, review: int | None = None) -> list[PostedComment]:
        within = f"/reviews/{review}" if review else ""
        return await self._client.all(PostedComment, f"/pulls/{self._number}{within}/comments")

    async def resolve(self, first_comments: set[int]) -> None:
        owner, name = self._client.name.split("/")
        after = None
        while True:
            data = await self._client.graphql(THREADS, owner=owner, name=name, number=self._number, after=after)
            threads = data["repository"]["pullRequest"]["reviewThreads"]
            for thread in threads["nodes"]:
                ids = {int(comment["fullDatabaseId"]) for comment in thread["comments"]["nodes"]}
                if not thread["isResolved"] and ids & first_comments:
                    await self._client.graphql(RESOLVE, input={"threadId": thread["id"]})
            if not threads["pageInfo"]["hasNextPage"]:
                return
            after = threads["pageInfo"]["endCursor"]


async def commit_files(client: RepoClient, pull: Pull, files: Mapping[str, bytes], headline: str, body: str) -> str:
    """Commits the files to the pull request's branch. GitHub refuses if it has moved from `pull.head`."""
    message = {"headline": headline, "body": body}
    return await commit_to_branch(client, pull.repo_name, pull.head_ref, pull.head, files, message)


async def commit_to_branch(
    client: RepoClient, repo_name: str, branch: str, parent: str, files: Mapping[str, bytes], message: Mapping[str, str]
) -> str:
    """Commits the files, if the branch is still at `parent`. GitHub signs the commit, which some rulesets require."""
    additions = [{"path": path, "contents": b64encode(data).decode()} for path, data in files.items()]
    data = await client.graphql(
        COMMIT,
        input={
            "branch": {"repositoryNameWithOwner": repo_name, "branchName": branch},
            "expectedHeadOid": parent,
            "message": message,
            "fileChanges": {"additions": additions},
        },
    )
    return str(data["createCommitOnBranch"]["commit"]["oid"])
