"""The logs of jobs in GitHub Actions. Reading them takes `actions: read`, which is optional."""

from typing import NamedTuple

from app.github.client import RepoClient
from app.github.shapes import CheckRun

KEPT_BYTES = 4 * 2**20  # of the end, where a job stops


class JobLog(NamedTuple):
    text: str
    lacks_start: bool


def is_actions_job(run: CheckRun) -> bool:
    return run.app_slug == "github-actions"


async def job_log(client: RepoClient, run: CheckRun) -> JobLog:
    """Empty if it has expired or cannot be had. A job has the id of its check run."""
    end = await client.download_end(f"/actions/jobs/{run.id}/logs", KEPT_BYTES) or b""
    return JobLog(end.decode("utf-8-sig", "replace"), lacks_start=len(end) == KEPT_BYTES)
