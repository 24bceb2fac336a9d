"""Runs every check and prints the results."""

import asyncio
from dataclasses import asdict

from app.cli.doctor.github import check_github
from app.cli.doctor.models import check_models
from app.cli.doctor.results import DoctorResult
from app.cli.doctor.service import check_store
from app.cli.repository_name import repository_name
from app.local.terminal import FAILED, PASSED, console, plain, print_json
from app.settings import Settings

COLOURS = {"ok": "green", "warning": "yellow", "failed": "bold red"}


async def doctor(repository: str | None, as_json: bool) -> int:
    if repository is not None:
        repository = repository_name(repository)
    settings = Settings.load()
    store = await check_store(settings)  # alone, since the check of a repository may start the private Redis too
    groups = [store, *await asyncio.gather(check_models(), check_github(settings, repository))]
    results = [result for group in groups for result in group]
    healthy = all(result.status != "failed" for result in results)
    if as_json:
        print_json({"ok": healthy, "checks": [asdict(result) for result in results]})
    else:
        _print(results)
    return PASSED if healthy else FAILED


def _print(results: list[DoctorResult]) -> None:
    out = console()
    width = max(len(result.check) for result in results)
    for result in results:
        status = plain(f"{result.status:7}", COLOURS[result.status])
        out.print(status, plain(f"{result.check:{width}} "), plain(result.detail), soft_wrap=True)
        if result.fix:
            out.print(plain(f"{'':{width + 10}}Fix: {result.fix}"), soft_wrap=True)
