"""plan-panel runs list, show and export."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from app.archive import RunRecord
from app.cli.runs.sources import Sources, open_sources
from app.ledger.ledger import Ledger
from app.local import folders
from app.local.terminal import PASSED, BadInput, console, print_json, print_table, say

PLACE = re.compile(r"(?P<name>[^/#\s]+/[^/#\s]+)(?:#(?P<number>[0-9]{1,10}))?")
TRAIL = "trail.json"
Row = dict[str, Any]


@dataclass
class RunHistory:
    runs: list[RunRecord] = field(default_factory=list)
    ledgers: list[Ledger] = field(default_factory=list)

    @property
    def trail(self) -> list[Row]:
        entries = [(entry, ledger) for ledger in self.ledgers for entry in ledger.trail]
        entries.sort(key=lambda pair: pair[0].at)
        return [
            {"pull": f"{ledger.address.repo.name}#{ledger.address.number}", **entry.model_dump(mode="json")}
            for entry, ledger in entries
        ]


async def _of_run(sources: Sources, run_id: str) -> RunHistory:
    for record, folder in sources.local_runs():
        if record.id == run_id:
            return RunHistory([folders.read_run(folder)])
    if store := sources.store:
        for repo_id in await sources.repositories():
            if found := await store.archive(repo_id).run(run_id):
                ledger = await store.ledgers.find(repo_id, str(found.number))
                return RunHistory([found], [ledger] if ledger else [])
    raise BadInput(f"No run has the id {run_id}. `plan-panel runs list` shows the ids.")


async def _of_place(sources: Sources, name: str, number: int | None) -> RunHistory:
    history = RunHistory()
    if store := sources.store:
        for repo_id in await sources.repositories(name):
            ledgers = store.ledgers.of_repository(repo_id)
            history.ledgers += [ledger async for ledger in ledgers if number in (None, ledger.address.number)]
            history.runs += await store.archive(repo_id).runs(number)
    if not (history.runs or history.ledgers):
        raise BadInput(f"The service has stored nothing for {name}{'' if number is None else f'#{number}'}.")
    return history


async def _history(target: str) -> RunHistory:
    async with open_sources() as sources:
        if place := PLACE.fullmatch(target):
            return await _of_place(sources, place["name"], int(place["number"]) if place["number"] else None)
        return await _of_run(sources, target)


def _where(record: RunRecord) -> str:
    if record.number is not None:
        return f"{record.repository}#{record.number}"
    return f"{Path(record.repository).name}: {record.subject[:60]}"


def _summary(record: RunRecord, folder: Path | None = None) -> Row:
    summary = record.model_dump(mode="json", exclude={"calls", "artifacts"})
    return summary | {"where": _where(record), "folder": str(folder) if folder else None}


def _in_full(record: RunRecord) -> Row:
    row = record.model_dump(mode="json")
    row["papers"] = row.pop("artifacts")  # the name that scripts read
    return row


def _when(stamp: str) -> str:
    return f"{datetime.fromisoformat(stamp).astimezone(UTC):%Y-%m-%d %H:%M}"


def _print_runs(runs: Sequence[Row]) -> None:
    if not runs:
        say("No runs.")
        return
    rows = [(r["id"], _when(r["started"]), r["kind"], r["result"], f"${r['cost_usd']:.2f}", r["where"]) for r in runs]
    print_table(("Run", "Started (UTC)", "Kind", "Result", "Cost", "Where"), rows)


async def list_runs(repository: str | None, limit: int, as_json: bool) -> int:
    async with open_sources() as sources:
        found = [(record.started, _summary(record, folder)) async for record, folder in sources.runs(repository)]
    newest = [summary for _, summary in sorted(found, key=lambda pair: pair[0], reverse=True)[:limit]]
    if as_json:
        print_json({"runs": newest, "total": len(found)})
        return PASSED
    _print_runs(newest)
    if len(found) > limit:
        console(errors=True).print(f"The newest {limit} of {len(found)}. Raise --limit for more.")
    return PASSED


def _print_details(record: RunRecord) -> None:
    say()
    say(f"Time: {record.seconds:.1f} s")
    if record.sender:
        say(f"Asked for by: {record.sender}")
    if record.commit:
        say(f"Commit: {record.commit}")
    say(f"Files: {', '.join(record.artifacts) or 'none'}")
    if record.calls:
        say()
        rows = [
            (c.role, c.model, "replayed" if c.replayed else c.outcome, c.input_tokens, c.output_tokens, f"${c.usd:.3f}")
            for c in record.calls
        ]
        print_table(("Role", "Model", "Outcome", "Tokens in", "Out", "Cost"), rows)
    if report := record.artifacts.get("review.md"):
        say(f"\n{report.strip()}", whole=True)


async def show(target: str, as_json: bool) -> int:
    history = await _history(target)
    trail = history.trail
    if as_json:
        print_json({"runs": [_in_full(record) for record in history.runs], "trail": trail})
        return PASSED
    _print_runs([_summary(record) for record in history.runs])
    if not PLACE.fullmatch(target):
        _print_details(history.runs[0])
    if trail:
        say()
        rows = [(_when(entry["at"]), entry["pull"], entry["who"], entry["what"], entry["why"]) for entry in trail]
        print_table(("When (UTC)", "Pull request", "Who", "What", "Why"), rows)
    return PASSED


def _write(history: RunHistory, folder: Path, *, one_run: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for record in history.runs:
        own = folder if one_run else folder / folders.folder_name(record.started, record.id)
        own.mkdir(exist_ok=True)
        folders.write_run(own, record)
    if history.ledgers:
        (folder / TRAIL).write_text(json.dumps(history.trail, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


async def export(target: str, to: Path | None) -> int:
    history = await _history(target)
    one_run = not PLACE.fullmatch(target)
    started = history.runs[0].started if one_run else datetime.now(UTC)
    name = _where(history.runs[0]) if one_run else target
    folder = to or folders.new_folder(started, name)
    try:
        if to and to.exists() and any(to.iterdir()):
            raise BadInput(f"{to} is not empty. Name a new folder.")
        _write(history, folder, one_run=one_run)
    except OSError as error:
        raise BadInput(f"{folder} cannot be written: {error.strerror}.") from None
    say(folder, whole=True)
    return PASSED
