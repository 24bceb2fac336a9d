"""plan-panel pre-commit."""

from collections.abc import Sequence
from pathlib import Path

from app.commands.pre_commit.merged import merged_text
from app.commands.review.case import ReviewOptions
from app.commands.review.cli.main import report_failures, run_all
from app.commands.review.cli.subjects import Subject, open_subject
from app.config import ConfigError, RepoConfig
from app.config.broken import salvage
from app.config.places import CONFIG_PATHS
from app.deliberation.panel import Refused
from app.local import terminal
from app.local.locks import PlanLocks
from app.local.plan_files import name_of, read_plan
from app.local.printing import show_result
from app.local.project import Project
from app.settings import Settings


async def review_commit(files: Sequence[Path]) -> int:
    project = Project.around()
    settings = Settings.load()
    names = _plans_among(project, files)
    if len(names) > settings.max_plans:  # as with `pre-commit run --all-files`
        limit = f"the limit of {settings.max_plans} (PLAN_PANEL_MAX_PLANS)"
        terminal.complain(f"{len(names)} plans are over {limit}, so none was reviewed.")
        return terminal.PASSED
    try:
        with PlanLocks() as locks:
            opened = [await _open_if_changed(project, name, settings.max_plan_kib, locks) for name in names]
            results = await run_all([subject for subject in opened if subject], ReviewOptions(), {})
    except Refused as refusal:
        terminal.complain(refusal)
        return terminal.PASSED
    for result in results:
        show_result(result, with_decisions=True)
    report_failures(results)
    stopped = any(each.status == terminal.FAILED and each.plan.terms.gate != "advisory" for each in results)
    return terminal.FAILED if stopped else terminal.PASSED


async def _open_if_changed(project: Project, name: str, max_kib: int, locks: PlanLocks) -> Subject | None:
    """As on a pull request, an edit to a merged plan is reviewed as an edit."""
    document = await read_plan(project, name, max_kib)
    merged = await merged_text(project, document, max_kib)
    if merged and merged.substance_digest == document.substance_digest:
        return None
    shown = name_of(project, name, document)
    return open_subject(shown, str(project.root), project.setup, project, document, ReviewOptions(), locks, merged)


def _plans_among(project: Project, files: Sequence[Path]) -> list[str]:
    """One of the files for each plan that has any among them."""
    by_path = {project.path_of(file): file for file in files}
    try:
        config = project.setup.config
    except ConfigError:
        salvaged = _salvaged_config(project)
        if any(path in CONFIG_PATHS or salvaged.is_plan(path) for path in by_path):
            raise
        return []  # someone else's mistake in the config must not stop every commit
    candidates = {path: file for path, file in by_path.items() if config.may_be_plan(path)}
    if not candidates:
        return []
    found = [next((path for path in plan.files if path in candidates), None) for plan in config.plans_in(project.sizes)]
    return [str(candidates[path]) for path in found if path]


def _salvaged_config(project: Project) -> RepoConfig:
    files = [project.root / path for path in CONFIG_PATHS]
    return salvage(b"\n".join(file.read_bytes() for file in files if file.is_file()), RepoConfig())
