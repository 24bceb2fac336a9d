"""Commit statuses, in the words that check runs use."""

from pydantic import BaseModel

from app.github.client import RepoClient

CONCLUSIONS = {"success": "success", "failure": "failure", "error": "failure"}  # "pending" has none


class _Status(BaseModel):
    context: str
    state: str


async def status_conclusions(client: RepoClient, commit: str) -> dict[str, str | None]:
    """The newest status of each context."""
    statuses = await client.all(_Status, f"/commits/{commit}/status", within="statuses")
    return {status.context: CONCLUSIONS.get(status.state) for status in statuses}
