"""plan-panel pre-commit."""

from collections.abc import Sequence
from pathlib import Path

from app.commands.review.case import ReviewOptions
from app.commands.review.cli.flags import ReviewFlags
from app.commands.review.cli.main import review_files
from app.commands.review.cli.responses import Responses
from app.deliberation.panel import Refused
from app.local import terminal
from app.local.project import Project
from app.settings import Settings


async def review_commit(files: Sequence[Path]) -> int:
    plans = _plans_among(files)
    if not plans:
        return terminal.PASSED
    most = Settings.load().max_plans
    if len(plans) > most:  # as with `pre-commit run --all-files`
        terminal.complain(
            f"{len(plans)} plans are over the limit of {most} (PLAN_PANEL_MAX_PLANS), so none was reviewed."
        )
        return terminal.PASSED
    try:
        status = await review_files(plans, ReviewFlags(ReviewOptions(), Responses([], [], [], [])))
    except Refused as refusal:
        terminal.complain(refusal)
        return terminal.PASSED
    return terminal.PASSED if status == terminal.UNSETTLED else status


def _plans_among(files: Sequence[Path]) -> list[str]:
    """One of the files for each plan that has any among them."""
    project = Project.around()
    config = project.setup.config
    candidates = {path: file for file in files if config.may_be_plan(path := project.path_of(file))}
    if not candidates:
        return []
    found = [next((path for path in plan.files if path in candidates), None) for plan in config.plans_in(project.sizes)]
    return [str(candidates[path]) for path in found if path]
