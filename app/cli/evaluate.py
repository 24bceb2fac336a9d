"""plan-panel eval."""

import json
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from pydantic import ValidationError
from rich.table import Column, Table

from app.code.copies import Copies
from app.code.git import GitError
from app.config.errors import nearest
from app.evaluation.experiment import Experiment
from app.evaluation.keys import AnswerKey, KeyedCase
from app.evaluation.results import CaseResult
from app.evaluation.scorecard import LABELS, Scorecard
from app.llm import Models, NoAnswer
from app.llm.catalog import ANY_KEY
from app.local import folders
from app.local.model_settings import model_settings
from app.local.project import Project
from app.local.terminal import PASSED, UNSETTLED, BadInput, console, plain, print_json, say
from app.plans import Document
from app.settings import Settings

KEY = "key.json"
FAILURES_SHOWN = 5


async def evaluate(
    folder: Path,
    names: Sequence[str],
    wanted_arms: Sequence[str],
    repeats: int,
    out: Path | None,
    clones: Path | None,
    *,
    push_fix: bool,
    with_cost: bool,
    as_json: bool,
) -> int:
    cases = [_read_case(each) for each in _case_folders(folder, names)]
    arms = [arm for arm in LABELS if arm in wanted_arms or not wanted_arms]
    settings = Settings.load()
    models = Models(model_settings())
    if not models.vendors:
        raise NoAnswer("no_model", f"There is no model to score. Set {ANY_KEY}, or see `plan-panel doctor`.")
    out = _output_folder(out)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(models.aclose)
        cases = [await _with_its_code(case, clones, settings, stack) for case in cases]
        results = await Experiment(models, settings.run_budget, arms, push_fix).run(cases, repeats, _report_progress)
    card = Scorecard(results, arms, with_cost)
    data = json.dumps(card.data(), indent=2, ensure_ascii=False) + "\n"
    for name, text in {"scores.md": card.markdown(), "scores.json": data, "scores.svg": card.chart()}.items():
        (out / name).write_text(text, encoding="utf-8")
    if as_json:
        print_json(card.data())
    else:
        _show(card, out)
    return UNSETTLED if card.failures else PASSED


def _case_folders(folder: Path, names: Sequence[str]) -> list[Path]:
    keys = [folder / KEY] if (folder / KEY).is_file() else sorted(folder.glob(f"*/{KEY}"))
    found = {key.parent.absolute().name: key.parent for key in keys}
    if not found:
        raise BadInput(f"{folder} holds no case. A case is a folder with flawed.md and {KEY}.")
    for name in names:
        if name not in found:
            raise BadInput(f"{folder} has no case {name}. {nearest(name, list(found))}")
    return [path for name, path in found.items() if name in names or not names]


def _read_case(folder: Path) -> KeyedCase:
    project = Project(folder / "repo")  # an empty one, where there is no such folder
    try:
        key = AnswerKey.model_validate_json((folder / KEY).read_bytes())
        flawed = _read_as(folder / "flawed.md", key.path, project)
        sound = _read_as(folder / "sound.md", key.path, project) if (folder / "sound.md").exists() else None
    except OSError as error:
        raise BadInput(f"{error.filename}: {error.strerror}.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        where = "".join(f", {part}" for part in problem["loc"])
        raise BadInput(f"{folder / KEY}{where}: {problem['msg']}.") from None
    if sound and flawed.digest == sound.digest:
        raise BadInput(f"{folder}: flawed.md and sound.md say the same.")
    return KeyedCase(folder.absolute().name, key, flawed, sound, project.setup, project)


async def _with_its_code(case: KeyedCase, clones: Path | None, settings: Settings, stack: AsyncExitStack) -> KeyedCase:
    """Adds the files of the commit that the key names, if it names one, without their history."""
    key = case.key
    if not key.repository:
        return case
    location = f"https://github.com/{key.repository}.git"
    if clones:
        location = str(clones / key.repository)
        if not Path(location).is_dir():
            raise BadInput(f"{case.name} needs a clone of {key.repository} at {location}.")
    try:
        code = await Copies(settings.code_folder, settings.code_mb).open_at(location, key.commit)
    except GitError as error:
        raise BadInput(f"{case.name}: {key.repository} at {key.commit[:7]} cannot be read: {error}") from None
    stack.callback(code.close)
    return replace(case, tree=code)


def _read_as(file: Path, path: str, project: Project) -> Document:
    """Reads a file under the name `path`, so that reviewers cannot tell the flawed plan from the sound one."""
    privacy = project.setup.privacy
    return Document.of(path, Document.read(str(file), file.read_bytes(), privacy).source.text, privacy)


def _output_folder(out: Path | None) -> Path:
    """Makes the output folder and checks that it can be written, before anything is spent."""
    if out is None:
        return folders.new_folder(datetime.now(UTC), "eval")
    try:
        out.mkdir(parents=True, exist_ok=True)
        (out / "scores.json").touch()
    except OSError as error:
        raise BadInput(f"--out {out} cannot be written: {error.strerror}.") from None
    return out


def _report_progress(result: CaseResult) -> None:
    state = f"{len(result.errors)} failed" if result.errors else "done"
    console(errors=True).print(plain(f"{result.case}, run {result.repeat}: {state}"))


def _show(card: Scorecard, out: Path) -> None:
    table = Table("", *(Column(label, justify="right") for label in card.labels.values()), box=None)
    for row in card.rows:
        table.add_row(row.label, *map(str, row.figures.values()))
    console().print(table)
    for failure in card.failures[:FAILURES_SHOWN]:
        say(f"Failed: {failure}", "red")
    say(f"\nscores.md, scores.json and scores.svg are in {out}")
