"""Run folders: `.plan-panel/<time>-<slug>/` at the project's root, each linked from the data folder."""

import json
import os
import shutil
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from app.archive import RunRecord
from app.code.tree import Tree
from app.ledger.local_ledger import LocalLedger
from app.local.project import Project, root_of
from app.local.terminal import BadInput
from app.migration import FORMAT, upgrade
from app.rendering.names import numbered, slug
from app.settings import Settings

RUNS_NAME = ".plan-panel"
METADATA = "metadata.json"
LOCAL_LEDGER = "state.json"
KINDS_WITH_LEDGERS = ("review", "draft", "challenge", "ask")

M = TypeVar("M", bound=BaseModel)


class RunsFolder:
    """The runs of the project around the current folder. Paths are relative to the current folder, to be shown."""

    @property
    def path(self) -> Path:
        return Path(os.path.relpath(Project.around().root / RUNS_NAME))

    def glob(self, pattern: str, in_use: Tree | None = None) -> list[Path]:
        """Finds files of runs. It also looks in subfolders, where earlier releases kept the runs started there.

        If the tree that is `in_use` is this project, its list of files serves for both.
        """
        project = Project.around()
        if isinstance(in_use, Project) and in_use.root == project.root:
            project = in_use
        linked = {folder.parent.parent for folder in linked_runs(Settings.load().data_dir)}
        places = [place for place in {Path.cwd(), *linked} if (place / RUNS_NAME).is_dir()]
        places += _subfolders_with_runs(project)
        own = {project.root, *(place for place in places if root_of(place) == project.root)}
        return [file for place in sorted(own) for file in Path(os.path.relpath(place), RUNS_NAME).glob(pattern)]


RUNS_FOLDER = RunsFolder()


def _subfolders_with_runs(project: Project) -> list[Path]:
    try:
        paths = project.paths
    except BadInput:  # git cannot read this checkout, which need not be the one under review
        return []
    folders = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    # A Path for each folder of a large project would cost more than the look.
    return [project.root / each for each in folders if os.path.isdir(f"{project.root}/{each}/{RUNS_NAME}")]  # noqa: PTH112


def folder_name(started: datetime, subject: str) -> str:
    return f"{started:%Y%m%d-%H%M%S}-{slug(subject, 'run')}"


def new_folder(started: datetime, subject: str) -> Path:
    runs = RUNS_FOLDER.path
    for name in numbered(folder_name(started, subject)):
        folder = runs / name
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            if runs.is_dir():
                continue
            raise BadInput(f"{runs} is in the way: it must be a folder.") from None
        except OSError as error:
            raise BadInput(f"{runs} cannot be written here: {error.strerror}.") from None
        (folder / ".gitignore").write_text("*\n")
        break
    return folder


def write_run(folder: Path, record: RunRecord) -> None:
    """Writes the artifacts, then the metadata: a folder without that is a run that did not end."""
    for name, text in record.artifacts.items():
        file = folder / name
        if not file.resolve().is_relative_to(folder.resolve()):
            raise BadInput(f"The run holds a file name that leaves its folder: {name}")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    summary = record.model_dump(mode="json", exclude={"artifacts"})
    metadata = {"format": FORMAT, **summary, "files": list(record.artifacts)}
    (folder / METADATA).write_text(json.dumps(metadata, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def _damaged(file: Path) -> BadInput:
    return BadInput(f"{file} is damaged. Move that folder away to go on without it.")


def read_text(file: Path) -> str:
    """A file of a run folder, in today's format. The folder stays as it was written."""
    text = file.read_text(encoding="utf-8")
    upgrade_file = upgrade.RUN_FILES.get(file.name)
    if upgrade_file is None or _format_of(file.parent) == FORMAT:
        return text
    try:
        return json.dumps(upgrade_file(json.loads(text)), indent=2, ensure_ascii=False)
    except upgrade.UNREADABLE:
        raise _damaged(file) from None


def _format_of(folder: Path) -> int:
    """A run that did not end has no metadata, and counts as format 1: upgrading a file twice is harmless."""
    return int(read_metadata(folder).get("format", 1)) if (folder / METADATA).is_file() else 1


def read_artifact(shape: type[M], file: Path) -> M:
    try:
        return shape.model_validate_json(read_text(file))
    except (ValidationError, UnicodeDecodeError):
        raise _damaged(file) from None


def read_metadata(folder: Path) -> dict[str, Any]:
    try:
        metadata: dict[str, Any] = json.loads((folder / METADATA).read_bytes())
    except ValueError:
        raise _damaged(folder / METADATA) from None
    if metadata.get("format", FORMAT) > FORMAT:
        raise BadInput(f"{folder} was written by a newer Plan Panel (format {metadata['format']}). Upgrade to use it.")
    return metadata if metadata.get("format") == FORMAT else upgrade.run_record(metadata)


def read_summary(folder: Path) -> RunRecord:
    """The run without its artifacts."""
    return RunRecord.model_validate(read_metadata(folder) | {"artifacts": {}})


def read_run(folder: Path) -> RunRecord:
    metadata = read_metadata(folder)
    files = [name for name in metadata["files"] if (folder / name).is_file()]
    artifacts = {name: read_text(folder / name) for name in files}
    return RunRecord.model_validate(metadata | {"artifacts": artifacts})


def _finished_runs(*kinds: str, in_use: Tree | None = None) -> Iterator[tuple[dict[str, Any], Path]]:
    """The project's runs of these kinds, newest first."""
    found = [(read_metadata(file.parent), file.parent) for file in RUNS_FOLDER.glob(f"*/{METADATA}", in_use)]
    found.sort(key=lambda each: each[0]["started"], reverse=True)
    return ((metadata, folder) for metadata, folder in found if metadata["kind"] in kinds)


def earlier_runs(kind: str, subject: str) -> Iterator[Path]:
    """The project's finished runs on that subject, newest first."""
    return (folder for metadata, folder in _finished_runs(kind) if metadata["subject"] == subject)


class SavedLedgers:
    """The ledgers that a project's runs have saved. The runs are listed once, since that walks the whole checkout."""

    def __init__(self, project: str, in_use: Tree | None = None) -> None:
        self.project = project
        self._runs = list(_finished_runs(*KINDS_WITH_LEDGERS, in_use=in_use))
        self._links = Settings.load().data_dir / "runs"

    @property
    def subjects(self) -> list[str]:
        """The names of the plans that may have one, the newest first."""
        return list(dict.fromkeys(metadata["subject"] for metadata, _ in self._runs))

    def of(self, path: str) -> Iterator[tuple[LocalLedger, RunRecord]]:
        """Each ledger that a run saved for the plan at `path`, with that run, newest first."""
        for metadata, folder in self._runs:
            # Outside git, earlier releases took the current folder for the root, and named the plan from there.
            if Path(_project_now(metadata, folder, self._links), metadata["subject"]) != Path(self.project, path):
                continue
            record = read_run(folder)
            if LOCAL_LEDGER in record.artifacts:
                local_ledger = read_artifact(LocalLedger, folder / LOCAL_LEDGER)
                _rename_plan(local_ledger, record.subject, path)
                yield local_ledger, record


def _project_now(metadata: dict[str, Any], folder: Path, links: Path) -> Path:
    """Where the run's project is today. The run's link tells whether the folder was in it, and so has moved with it."""
    project = Path(metadata["repository"])
    run_link = links / metadata["id"]
    was_inside = run_link.is_symlink() and run_link.readlink().parent == project / RUNS_NAME
    return folder.parent.parent.resolve() if was_inside else project


def _rename_plan(local_ledger: LocalLedger, old: str, new: str) -> None:
    ledger = local_ledger.ledger
    if old != new and old in ledger.plans:
        plan = ledger.plans.pop(old)
        ledger.plans[new] = plan
        for decision in ledger.decisions_on(plan):
            decision.path = new
        plan.path = new


def link(data_dir: Path, folder: Path, run_id: str) -> None:
    links = data_dir / "runs"
    links.mkdir(mode=0o700, parents=True, exist_ok=True)
    (links / run_id).symlink_to(folder.resolve(), target_is_directory=True)


def remove_run(data_dir: Path, folder: Path, run_id: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    (data_dir / "runs" / run_id).unlink(missing_ok=True)


def linked_runs(data_dir: Path) -> list[Path]:
    """Every project's run folders that still exist."""
    return [file.parent.resolve() for file in (data_dir / "runs").glob(f"*/{METADATA}")]
