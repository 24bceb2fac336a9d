"""What checks and people have said about single files, with each file's path."""

from pydantic import BaseModel

from app.github.client import RepoClient
from app.github.shapes import CheckRun, PostedComment

MOST_ANNOTATIONS = 20


class CheckAnnotation(BaseModel):
    path: str
    annotation_level: str | None = None
    message: str | None = None


class FileComment(PostedComment):
    path: str


async def failure_annotations(client: RepoClient, run: CheckRun) -> list[CheckAnnotation]:
    """The errors that a check has put on files. GitHub Actions reports only these, and leaves the output empty."""
    listed = await client.get(f"/check-runs/{run.id}/annotations", per_page=MOST_ANNOTATIONS)
    return [each for each in map(CheckAnnotation.model_validate, listed) if each.annotation_level == "failure"]


async def file_comments(client: RepoClient, number: int) -> list[FileComment]:
    """The comments in a pull request's review threads."""
    return await client.all(FileComment, f"/pulls/{number}/comments")
