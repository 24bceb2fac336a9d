"""A pull request's commits, and what checks said of them."""

from pydantic import AliasPath, BaseModel, Field

from app.github.client import Client
from app.github.shapes import ChangedFile, CheckRun

FAILED = ("failure", "timed_out")
MOST_ANNOTATIONS = 20


class Parent(BaseModel):
    sha: str


class Commit(BaseModel):
    sha: str
    message: str = Field(validation_alias=AliasPath("commit", "message"))
    parents: list[Parent]
    files: list[ChangedFile] = []


async def last_commits(client: Client, base: str, head: str, count: int) -> list[Commit]:
    """Oldest first, with their files and without merges. A pull request's own list would stop at 250."""
    listed = await client.all(Commit, f"/compare/{base}...{head}", within="commits")
    own = [commit for commit in listed if len(commit.parents) == 1][-count:]
    return [Commit.model_validate(await client.get(f"/commits/{commit.sha}")) for commit in own]


async def check_output(client: Client, run: CheckRun) -> str:
    """GitHub Actions leaves the output empty, and puts its errors in annotations."""
    notes = await client.get(f"/check-runs/{run.id}/annotations", per_page=MOST_ANNOTATIONS)
    errors = [f"{note['path']}: {note['message']}" for note in notes if note["annotation_level"] == "failure"]
    return "\n".join(filter(None, [run.title, run.summary, run.text, *errors]))
