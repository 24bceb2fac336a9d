"""Asks, plays the steps, checks the assumptions, cleans up and prints the report."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

import typer
from pydantic import ValidationError

from app.cli.repository_name import repository_name
from app.cli.selftest import report, steps
from app.cli.selftest.assumptions import ASSUMPTIONS
from app.cli.selftest.preparing import intentions, personal_token, prepared
from app.cli.selftest.results import Failed, NotChecked, SelftestResult
from app.cli.selftest.trial import SelftestTrial
from app.cli.signals import on_stop_signal
from app.github.errors import GitHubError, RateLimited, Unreachable
from app.local import prompts
from app.local.terminal import FAILED, INTERRUPTED, PASSED, BadInput, console, plain, say
from app.settings import Settings
from app.store.connection import Unavailable

Part = Callable[[SelftestTrial], Awaitable[str]]
CHECKS: dict[str, Part] = {assumption.name: assumption.check for assumption in ASSUMPTIONS}
# The assumptions come before the merge, since some of them need an open pull request.
PARTS: dict[str, Part] = {
    "open": steps.open_pull,
    "review": steps.review,
    "reply": steps.reply,
    "tick": steps.tick,
    "push": steps.push,
    **CHECKS,
    "merge": steps.merge,
}


async def selftest(repository: str, yes: bool, timeout: float) -> int:
    name = repository_name(repository)
    token = personal_token()
    settings = Settings.load()
    async with prepared(settings, name, token, timeout) as trial:
        _tell(intentions(trial, settings))
        if not (yes or _agreed()):
            raise BadInput("Nothing was created. In a script, pass --yes.")
        finished = await _play_and_clean_up(trial)
    results = [replace(each, detail=report.publishable(each.detail, name, token)) for each in trial.results.values()]
    say(report.heading(settings.github_api_url), "bold", whole=True)
    for line, style in report.lines(results):
        say(line, style, whole=True)
    if not finished:
        return INTERRUPTED
    return FAILED if any(result.status == "failed" for result in results) else PASSED


def _tell(text: str) -> None:
    """Writes to standard error, so that standard output is the report alone."""
    console(errors=True).print(plain(text), soft_wrap=True)


def _agreed() -> bool:
    with suppress(typer.Abort):
        return prompts.confirm("Go ahead?", errors=True)
    return False


async def _play_and_clean_up(trial: SelftestTrial) -> bool:
    """Returns whether it got to the end."""
    trial.results = {name: SelftestResult(name, "not checked", "The self-test was interrupted.") for name in PARTS}
    playing = asyncio.create_task(_play(trial))
    on_stop_signal(playing.cancel)  # only that task, so a second Ctrl-C does not cut the clean-up short
    try:
        await asyncio.wait([playing])
    finally:
        trial.results["clean-up"] = await _outcome("clean-up", trial.scratch.clean_up())
    if playing.cancelled():
        return False
    playing.result()  # raises what it raised
    return True


async def _play(trial: SelftestTrial) -> None:
    for position, (name, part) in enumerate(PARTS.items(), 1):
        _tell(f"[{position}/{len(PARTS)}] {name}")
        trial.results[name] = await _outcome(name, part(trial))


async def _outcome(name: str, attempt: Awaitable[str]) -> SelftestResult:
    try:
        return SelftestResult(name, "ok", await attempt)
    except NotChecked as reason:
        return SelftestResult(name, "not checked", str(reason))
    except (Unreachable, RateLimited, *Unavailable) as outage:
        # An outage stops a step, but it disproves no assumption.
        return SelftestResult(name, "not checked" if name in CHECKS else "failed", str(outage))
    except (Failed, GitHubError) as failure:
        return SelftestResult(name, "failed", str(failure))
    except ValidationError as error:
        fields = ", ".join("/".join(map(str, problem["loc"])) for problem in error.errors())
        return SelftestResult(name, "failed", f"GitHub's answer has another shape than expected, at {fields}.")
    except KeyError as error:
        return SelftestResult(name, "failed", f"The answer lacks the field {error}.")
