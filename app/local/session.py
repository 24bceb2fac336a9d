"""One run in a terminal: its models, its budget, and the folder that keeps its result."""

import hashlib
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from app.archive import RunRecord
from app.code.tree import Tree
from app.deliberation.panel import Panel, Progress, silently
from app.deliberation.setup import Setup
from app.ledger.findings import new_uid
from app.llm import Asker, InMemoryLimit
from app.local import folders
from app.local.agent.rounds import if_unfinished
from app.local.models import models_for
from app.local.project import Project
from app.local.terminal import BadInput
from app.settings import Settings


class SavedFiles:
    """Keeps valid answers as files, so that a run that failed or was interrupted pays only for what is missing."""

    def __init__(self, data_dir: Path, project: str) -> None:
        self._folder = data_dir / "answers" / hashlib.sha256(project.encode(errors="replace")).hexdigest()[:16]
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"PLAN_PANEL_DATA_DIR ({data_dir}) cannot be used: {error.strerror}.") from None

    async def get(self, key: str) -> str | None:
        file = self._folder / key
        return file.read_text(encoding="utf-8") if file.exists() else None

    async def put(self, key: str, value: str) -> None:
        draft = self._folder / f"{key}.{new_uid()}"
        draft.write_text(value, encoding="utf-8")
        draft.replace(self._folder / key)


@dataclass(frozen=True)
class Session:
    id: str
    kind: str
    subject: str
    project: str
    started: datetime
    folder: Path
    panel: Panel
    settings: Settings

    def finish(self, result: str, artifacts: Mapping[str, str]) -> RunRecord:
        """Writes the run's files and its record to the run folder."""
        record = RunRecord(
            id=self.id,
            kind=self.kind,
            repository=self.project,
            subject=self.subject,
            started=self.started,
            seconds=(datetime.now(UTC) - self.started).total_seconds(),
            result=result,
            cost_usd=self.panel.asker.cost_usd,
            calls=self.panel.asker.calls,
            artifacts=dict(artifacts),
        )
        folders.write_run(self.folder, record)
        folders.link(self.settings.data_dir, self.folder, self.id)
        return record


@asynccontextmanager
async def open_session(
    kind: str, subject: str, project: str, setup: Setup, tree: Tree, progress: Progress, *, force: bool = False
) -> AsyncIterator[Session]:
    """Starts a run in a new folder. `subject` is a plan's path or a task. With `force`, no saved answer is used."""
    settings = Settings.load()
    models = models_for(kind, project, subject)
    run_id = new_uid()
    started = datetime.now(UTC)
    limit = setup.config.budget.lowers("run", settings.run_budget)
    saved = SavedFiles(settings.data_dir, project)
    asker = Asker(models, InMemoryLimit(limit, "PLAN_PANEL_RUN_BUDGET"), saved, salt=run_id if force else "")
    subject = setup.privacy(subject)
    folder = folders.new_folder(started, subject if " " in subject else Path(subject).stem)
    if_unfinished(partial(folders.remove_run, settings.data_dir, folder, run_id))
    panel = setup.panel(asker, tree, limit, progress)
    try:
        yield Session(run_id, kind, subject, project, started, folder, panel, settings)
    finally:
        await models.aclose()
        if [file.name for file in folder.iterdir()] == [".gitignore"]:
            with suppress(OSError):
                (folder / ".gitignore").unlink()
                folder.rmdir()


def project_session(
    project: Project, kind: str, subject: str, progress: Progress = silently
) -> AbstractAsyncContextManager[Session]:
    return open_session(kind, subject, str(project.root), project.setup, project, progress)
