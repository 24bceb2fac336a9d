"""plan-panel runs backup, restore and purge."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from app.cli.repository_name import repository_name
from app.cli.runs.sources import has_service, open_sources, open_store
from app.code.copies import Copies, name_for
from app.local.prompts import ask
from app.local.terminal import PASSED, BadInput, interactive, say
from app.migration.in_redis.digests import digest_old_texts
from app.settings import Settings
from app.store import backup, upkeep
from app.store.backup_file import Damaged, verify
from app.store.connection import NewerFormat
from app.store.restore import restore_backup


def _pulls(count: int) -> str:
    return f"{count} pull request{'' if count == 1 else 's'}"


@contextmanager
def _whole_or_absent(file: Path) -> Iterator[IO[bytes]]:
    try:
        with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
            draft = Path(scratch, file.name)
            draft.touch(0o600)
            with draft.open("wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.rename(file)
    except OSError as error:
        raise BadInput(f"{file} cannot be written: {error.strerror}.") from None


async def back_up(file: Path) -> int:
    settings = Settings.load()
    if not has_service(settings):
        raise BadInput(f"{settings.data_dir} holds no service's data. Set PLAN_PANEL_DATA_DIR or REDIS_URL.")
    if file.exists():
        raise BadInput(f"{file} exists, and a backup never replaces a file. Name a new one.")
    with _whole_or_absent(file) as stream:
        async with open_store(settings) as store:
            pulls = await backup.back_up(store.connection, stream)
    say(f"Saved {_pulls(pulls)} to {file}.", whole=True)
    return PASSED


async def restore(file: Path) -> int:
    try:
        verify(file)
    except (Damaged, NewerFormat) as error:
        raise BadInput(str(error)) from None
    except OSError as error:
        raise BadInput(f"{file}: {error.strerror}.") from None
    async with open_store(Settings.load()) as store:
        restored = await restore_backup(store.connection, file)
        await digest_old_texts(store)
    say(f"Restored {_pulls(len(restored.added_pulls))}, in {restored.added} items that Redis lacked.", whole=True)
    if restored.kept:
        say(f"Left as Redis has them, which differs from the backup: {restored.kept} items.", whole=True)
    for pull in restored.kept_pulls:
        say(f"  {pull}", whole=True)
    if restored.kept_pulls:
        say("To go back to the backup's version of a repository, purge it and restore again.", whole=True)
    return PASSED


def ask_to_purge(name: str) -> str | None:
    """What the operator typed. It is asked outside the event loop, which would swallow a Ctrl-C."""
    return ask(f"{_warning(name)}\nType its name to go on") if interactive() else None


def _warning(name: str) -> str:
    return f"This deletes the findings, decisions, runs and audit trail of {name} for good."


async def _remove_code(copies: Copies, names: list[str]) -> None:
    """Removes the fetched code from this machine. A worker elsewhere removes its own copy at its next sweep."""
    try:
        for name in names:
            await copies.remove(name)
    except OSError as error:
        say(f"The fetched code is left for a worker to remove: {error.strerror}.", whole=True)


async def purge(name: str, typed: str | None) -> int:
    if typed is None:
        raise BadInput(f"{_warning(name)} Add --yes to go on.")
    if typed != name:
        raise BadInput("That is another name. Nothing was deleted.")
    async with open_sources() as sources:
        store = sources.store
        repo_ids = await sources.repositories(name)
        copies = Copies(sources.settings.code_folder, sources.settings.code_mb)
        copy_by_name = name_for(repository_name(name).lower())  # as central records, or for `review URL`
        if not repo_ids and copies.has(copy_by_name):
            await _remove_code(copies, [copy_by_name])
            say(f"Nothing but fetched code was stored for {name}.", whole=True)
            return PASSED
        if not (store and repo_ids):
            raise BadInput(f"The service has stored nothing for {name}.")
        running = [bool(each.runs) for repo_id in repo_ids async for each in store.ledgers.of_repository(repo_id)]
        if any(running) and await store.queue.has_worker():
            raise BadInput(f"{name} has a run in progress. Wait for it, or comment `/panel cancel`.")
        for repo_id in repo_ids:
            await upkeep.purge(store.connection, repo_id)
        await _remove_code(copies, [*map(str, repo_ids), copy_by_name])
    say(f"Deleted the record of {_pulls(len(running))} in {name}.", whole=True)
    return PASSED
