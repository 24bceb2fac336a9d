"""What the self-test asks of GitHub as the App, beyond what the service itself asks."""

from typing import Any

from pydantic import BaseModel

from app.github.app import App
from app.github.client import RepoClient
from app.github.inspection import PAGE
from app.github.shapes import CheckRun, PostedComment, Pull, WebhookDelivery
from app.github.writes import THREADS


class RepoDelivery(WebhookDelivery):
    repository_id: int | None = None


class ThreadComment(PostedComment):
    in_reply_to_id: int | None = None


class _LoggedRequest(BaseModel):
    payload: dict[str, Any] | None = None


async def deliveries_about(app: App, repo_id: int) -> list[RepoDelivery]:
    """Those of the App's latest deliveries that are about this repository, newest first."""
    latest = map(RepoDelivery.model_validate, await app.get("/app/hook/deliveries", per_page=PAGE))
    return [each for each in latest if each.repository_id == repo_id]


async def payload_of(app: App, delivery: WebhookDelivery) -> dict[str, Any]:
    logged = await app.get(f"/app/hook/deliveries/{delivery.id}")
    return _LoggedRequest.model_validate(logged["request"]).payload or {}


async def latest_pulls(client: RepoClient) -> list[Pull]:
    return [Pull.model_validate(each) for each in await client.get("/pulls", state="all", per_page=PAGE)]


async def thread_comments(client: RepoClient, number: int) -> list[ThreadComment]:
    return await client.all(ThreadComment, f"/pulls/{number}/comments")


async def is_resolved(client: RepoClient, number: int, first_comment: int) -> bool:
    owner, name = client.name.split("/")
    data = await client.graphql(THREADS, owner=owner, name=name, number=number, after=None)
    threads = data["repository"]["pullRequest"]["reviewThreads"]["nodes"]
    resolved = [comment for thread in threads if thread["isResolved"] for comment in thread["comments"]["nodes"]]
    return any(int(comment["fullDatabaseId"]) == first_comment for comment in resolved)


async def root_entries(client: RepoClient, ref: str) -> dict[str, str]:
    """The hash of each file and folder at the root."""
    return {each["path"]: each["sha"] for each in (await client.get(f"/git/trees/{ref}"))["tree"]}


def _finished(text: str) -> dict[str, Any]:
    return {"status": "completed", "conclusion": "neutral", "output": {"title": text, "summary": text}}


async def add_finished_check(client: RepoClient, name: str, commit: str, text: str) -> int:
    return int((await client.write("POST", "/check-runs", {"name": name, "head_sha": commit} | _finished(text)))["id"])


async def reword_check(client: RepoClient, check_id: int, text: str) -> None:
    await client.write("PATCH", f"/check-runs/{check_id}", _finished(text))


async def read_check(client: RepoClient, check_id: int) -> CheckRun:
    return CheckRun.model_validate(await client.get(f"/check-runs/{check_id}"))
